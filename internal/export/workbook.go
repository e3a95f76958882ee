package export

import (
	"archive/zip"
	"cmp"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/xuri/excelize/v2"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/textutil"
)

const (
	sheetName = "Results"
	// creator marks a workbook as a table, which a later one may replace.
	creator = "Redraft"
	// Widths are in characters. A header also needs room for its filter's button.
	minWidth, maxWidth, cellMargin, headerMargin = 8, 60, 2, 5
	// Excelize takes cubic time to set widths, so the columns past these get the default.
	sizedColumns, defaultWidth = 200, 20.0
	// A row grows with its text up to maxLines, so that one long answer does not fill the screen.
	maxLines, pointsPerLine = 12, 15
)

// fitsExcel reports a table that one sheet cannot hold.
func (l *layout) fitsExcel() error {
	switch columns := len(l.widths); {
	case columns > excelize.MaxColumns:
		return fault.Invalidf("the table has %d columns, and a workbook holds %d; ask for CSV instead", columns, excelize.MaxColumns)
	case l.lines >= excelize.TotalRows:
		return fault.Invalidf("the table has %d rows, and a workbook holds %d; ask for CSV instead", l.lines, excelize.TotalRows-1)
	}
	return nil
}

// A workbook has one sheet, which is written from top to bottom.
type workbook struct {
	file   *excelize.File
	sheet  *excelize.StreamWriter
	widths []int
	styles map[style]int
	rows   int
}

func writeWorkbook(w io.Writer, layout *layout, lines iter.Seq2[line, error]) error {
	if err := layout.fitsExcel(); err != nil {
		return err
	}
	book := workbook{file: excelize.NewFile(), styles: map[style]int{}}
	defer book.file.Close()
	headings := layout.headings()
	if err := book.start(len(headings), layout.lines); err != nil {
		return err
	}
	if err := book.addHeader(headings, layout.widths); err != nil {
		return err
	}
	for line, err := range lines {
		if err == nil {
			err = book.addRow(line.cells(headings), false)
		}
		if err != nil {
			return err
		}
	}
	if err := book.sheet.Flush(); err != nil {
		return err
	}
	// Left to itself, excelize builds the whole archive in memory.
	book.file.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(w) })
	return book.file.Write(io.Discard)
}

// start sets what has to be known before the first row.
func (b *workbook) start(columns, lines int) error {
	corner, err := excelize.CoordinatesToCellName(columns, lines+1)
	if err := cmp.Or(err,
		b.file.SetDocProps(&excelize.DocProperties{Creator: creator}),
		b.file.SetSheetName(b.file.GetSheetName(0), sheetName),
		b.file.SetSheetDimension(sheetName, "A1:"+corner),
		b.file.AutoFilter(sheetName, "A1:"+corner, nil),
		b.file.SetPanes(sheetName, &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}),
		b.file.SetSheetProps(sheetName, &excelize.SheetPropsOptions{FitToPage: new(true), DefaultColWidth: new(defaultWidth), DefaultRowHeight: new(float64(pointsPerLine))}),
		b.file.SetPageLayout(sheetName, &excelize.PageLayoutOptions{Orientation: new("landscape"), FitToHeight: new(0)}),
	); err != nil {
		return err
	}
	b.sheet, err = b.file.NewStreamWriter(sheetName)
	return err
}

func (b *workbook) addHeader(headings []heading, widest []int) error {
	cells := make([]cell, len(headings))
	for i, h := range headings {
		cells[i].Text = h.name
		b.widths = append(b.widths, min(max(minWidth, textWidth(h.name)+headerMargin, widest[h.id]+cellMargin), maxWidth))
	}
	// Excel wants the widths in order, and excelize puts the latest first.
	for i := min(len(b.widths), sizedColumns); i > 0; i-- {
		if err := b.sheet.SetColWidth(i, i, float64(b.widths[i-1])); err != nil {
			return err
		}
	}
	return b.addRow(cells, true)
}

func (b *workbook) addRow(cells []cell, header bool) error {
	values := make([]any, len(cells))
	lines := 1
	for i, c := range cells {
		value, format := excelValue(c)
		id, err := b.styleID(style{header, c.tint, format})
		if err != nil {
			return err
		}
		values[i] = excelize.Cell{StyleID: id, Value: value}
		lines = max(lines, wrappedLines(c.Text, b.widths[i]))
	}
	b.rows++
	return b.sheet.SetRow("A"+strconv.Itoa(b.rows), values, excelize.RowOpts{Height: float64(lines * pointsPerLine)})
}

// wrappedLines guesses how many lines a text takes in a column, up to maxLines. Not every program fits a
// row to its text on opening.
func wrappedLines(text string, width int) (lines int) {
	text, _ = textutil.Clip(text, 4*maxWidth*maxLines)
	for paragraph := range strings.Lines(text) {
		lines += 1 + (runewidth.StringWidth(paragraph)-1)/(width-cellMargin)
	}
	return min(lines, maxLines)
}

// textWidth looks only at as much of a text as could fit in a column.
func textWidth(text string) int {
	start, _ := textutil.Clip(text, 4*maxWidth)
	return runewidth.StringWidth(start)
}
