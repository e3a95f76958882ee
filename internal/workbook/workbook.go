// Package workbook reads the sheets of an .xlsx or .xlsm file row by row, with cells as Excel shows them.
//
// excelize writes the numbers and dates. Its own row reader cannot serve: it takes damaged XML for the
// end of the sheet, does not tell an error or an uncalculated formula from text, loads a whole sheet to
// list its merged cells, and unpacks large parts to temporary files. Here only the strings that cells
// share are held in memory, and nothing is written.
package workbook

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// A Book is an open workbook. It may be read by several goroutines at once.
type Book struct {
	// Sheets are in the order of their tabs. Chart sheets have no cells, and are left out.
	Sheets []*Sheet

	archive  archive
	strings  sharedStrings
	formats  []numberFormat // By a cell's style.
	date1904 bool
	// uncalculated is set when the program that wrote the file left its formulas for Excel to calculate.
	uncalculated bool
}

// Open reads what the sheets of a workbook share. Its errors, and those of [Sheet.Rows], are
// worded to follow the name of the file.
func Open(data io.ReaderAt, size int64) (*Book, error) {
	files, err := openArchive(data, size)
	if err != nil {
		return nil, err
	}
	main, err := files.mainPart()
	if err != nil {
		return nil, err
	}
	links, err := files.links(main)
	if err != nil {
		return nil, err
	}
	b := &Book{archive: files}
	if err := b.readSheetList(main, links); err != nil {
		return nil, err
	}
	if b.formats, err = readFormats(files, links.first("styles")); err != nil {
		return nil, err
	}
	if b.strings, err = readSharedStrings(files, links.first("sharedStrings")); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Book) readSheetList(main string, all links) error {
	worksheets := map[string]string{}
	for _, l := range all {
		if l.kind == "worksheet" {
			worksheets[l.id] = l.part
		}
	}
	err := b.archive.eachElement(main, func(_ string, e xml.StartElement) {
		switch e.Name.Local {
		case "workbookPr":
			b.date1904 = b.date1904 || isSet(e, "date1904")
		case "calcPr":
			b.uncalculated = isSet(e, "fullCalcOnLoad")
		case "sheet":
			if part, ok := worksheets[attribute(e, "id")]; ok {
				hidden := strings.HasSuffix(strings.ToLower(attribute(e, "state")), "hidden")
				b.Sheets = append(b.Sheets, &Sheet{Name: unescape(attribute(e, "name")), Hidden: hidden, book: b, part: part})
			}
		}
	})
	if err == nil && len(b.Sheets) == 0 {
		return errors.New("has no sheet with cells")
	}
	return err
}
