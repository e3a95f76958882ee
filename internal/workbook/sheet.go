package workbook

import (
	"encoding/xml"
	"errors"
	"strconv"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"
)

// A Sheet is one tab of a workbook.
type Sheet struct {
	Name   string
	Hidden bool

	book *Book
	part string

	once      sync.Once
	merged    []Range
	mergedErr error
}

// A Row is a row that shows something of its own.
type Row struct {
	// Number counts from 1.
	Number int
	// Hidden is also set for a row that a filter hides.
	Hidden bool
	// Cells are in order, without the empty ones. Merged cells have their text in their first column,
	// in each of their rows.
	Cells []Cell
}

// Rows yields the rows from the top, and ends at the first error. Each call reads the file again.
func (sheet *Sheet) Rows(yield func(Row, error) bool) {
	sheet.once.Do(func() { sheet.merged, sheet.mergedErr = findMerged(sheet.book.archive, sheet.part) })
	if sheet.mergedErr != nil {
		yield(Row{}, sheet.mergedErr)
		return
	}
	r := rowReader{book: sheet.book, formatter: formatter{date1904: sheet.book.date1904}}
	merges := merger{waiting: sheet.merged}
	isSheet := false
	err := sheet.book.archive.scan(sheet.part, maxUnpackedBytes, func(s *scanner, parent string, e xml.StartElement) bool {
		isSheet = isSheet || e.Name.Local == "worksheet"
		if parent != "sheetData" || e.Name.Local != "row" {
			return true
		}
		row := r.read(s, e)
		if !merges.apply(&row) {
			s.fail("merged cells overlap in row %d", row.Number)
		}
		return s.err == nil && (len(row.Cells) == 0 || yield(row, nil))
	})
	if err == nil && !isSheet {
		err = damaged(errors.New("the content of a sheet is missing"))
	}
	if err != nil {
		yield(Row{}, err)
	}
}

// HasPictures reports whether pictures lie over the sheet's cells, which read as if they were not there.
func (sheet *Sheet) HasPictures() bool {
	ofSheet, _ := sheet.book.archive.links(sheet.part) // Most sheets have no links.
	drawing := ofSheet.first("drawing")
	if drawing == "" {
		return false
	}
	ofDrawing, _ := sheet.book.archive.links(drawing)
	return ofDrawing.first("image") != ""
}

// A rowReader holds the state of one reading of a sheet.
type rowReader struct {
	book      *Book
	formatter formatter
	number    int // Of the last row.
}

// read reads the row that has just started. A row or a cell that does not state its place follows
// the one before.
func (r *rowReader) read(s *scanner, start xml.StartElement) Row {
	number := r.number + 1
	if stated := attribute(start, "r"); stated != "" {
		number, _ = strconv.Atoi(stated) // A failure gives a number that is refused below.
	}
	if number <= r.number || number > excelize.TotalRows {
		s.fail("the row after row %d has a wrong number", r.number)
	}
	r.number = number
	row := Row{Number: number, Hidden: isSet(start, "hidden")}

	last := 0
	for token := range s.inside {
		e, ok := token.(xml.StartElement)
		if !ok || e.Name.Local != "c" {
			continue
		}
		column := last + 1
		if stated := attribute(e, "r"); stated != "" {
			column, _ = excelize.ColumnNameToNumber(strings.TrimRight(stated, "0123456789")) // As above.
		}
		if column <= last || column > excelize.MaxColumns {
			s.fail("a cell of row %d has a wrong place", number)
		}
		last = column
		if c := r.show(s, s.storedCell(e)); c.Problem != "" || c.Text != "" {
			c.Column = column
			row.Cells = append(row.Cells, c)
		}
	}
	return row
}
