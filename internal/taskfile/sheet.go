package taskfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/workbook"
)

func namedAsWorkbook(name string) bool {
	return slices.Contains([]string{".xlsx", ".xlsm", ".xltx", ".xltm"}, extension(name))
}

// isWorkbook goes by the content, so that a workbook needs no extension. It refuses a file that only
// has the name of one, or of a spreadsheet in another format.
func (s *source) isWorkbook() (bool, error) {
	head := make([]byte, 8)
	n, _ := s.data.ReadAt(head, 0) // A real failure shows again in the full reading.
	signed, ext, base := workbook.HasSignature(head[:n]), extension(s.name), filepath.Base(s.name)
	switch {
	case slices.Contains([]string{".xls", ".xlsb", ".ods", ".numbers"}, ext) && !strings.HasPrefix(string(head), "PK"):
		return false, fmt.Errorf("is a spreadsheet in the %s format; save it as .xlsx or CSV and give that file", ext)
	case signed:
		return true, nil
	case strings.HasPrefix(base, "~$") && namedAsWorkbook(base), strings.HasPrefix(base, ".~lock."):
		return false, errors.New("is the lock file that Excel or LibreOffice keeps beside an open workbook; give the workbook itself")
	case namedAsWorkbook(base) && s.size == 0:
		return false, errors.New("is empty; save the workbook again, or fetch a new copy")
	case namedAsWorkbook(base):
		return false, errors.New("is damaged, or is not a workbook; save it again from Excel, or rename it to .csv if it is CSV")
	}
	return false, nil
}

// openSheet makes the source one sheet of its workbook: the one that is named, or else the first
// visible one that is not empty. Errors and notes name that sheet from here on.
func (s *source) openSheet(name string) error {
	book, err := workbook.Open(s.data, s.size)
	switch {
	case err != nil:
	case name != "":
		s.sheet, err = namedSheet(book, name)
	default:
		s.sheet, err = s.firstSheet(book)
	}
	if err != nil {
		return err
	}
	s.name += " sheet " + spec.Quote(s.sheet.Name)
	s.report.sheets = append(s.report.sheets, s.name)
	return nil
}

func namedSheet(book *workbook.Book, name string) (*workbook.Sheet, error) {
	i := slices.IndexFunc(book.Sheets, func(sheet *workbook.Sheet) bool { return sheet.Name == name })
	if i < 0 {
		i = slices.IndexFunc(book.Sheets, func(sheet *workbook.Sheet) bool { return strings.EqualFold(canonical(sheet.Name), canonical(name)) })
	}
	if i < 0 {
		return nil, fmt.Errorf("has no sheet %s with cells; choose another with --sheet: %s", spec.Quote(name), listSheets(book.Sheets))
	}
	return book.Sheets[i], nil
}

func (s *source) firstSheet(book *workbook.Book) (*workbook.Sheet, error) {
	visible := slices.DeleteFunc(slices.Clone(book.Sheets), func(sheet *workbook.Sheet) bool { return sheet.Hidden })
	for i, sheet := range visible {
		for _, err := range sheetRecords(sheet) {
			if err == nil && len(visible) > 1 {
				s.otherSheets = listSheets(slices.Delete(visible, i, i+1))
				s.notef("read the sheet %s, the first with content; choose another with --sheet: %s", spec.Quote(sheet.Name), s.otherSheets)
			}
			return sheet, err
		}
	}
	if len(visible) < len(book.Sheets) {
		return nil, fmt.Errorf("has no visible sheet with content; choose a hidden one with --sheet: %s", listSheets(book.Sheets))
	}
	return nil, errors.New("is empty; it needs a header and at least one row")
}

func listSheets(sheets []*workbook.Sheet) string {
	const most = 30
	var names []string
	for _, sheet := range sheets[:min(len(sheets), most)] {
		name := spec.Quote(sheet.Name)
		if sheet.Hidden {
			name += " (hidden)"
		}
		names = append(names, name)
	}
	if len(sheets) > most {
		names = append(names, fmt.Sprintf("and %d more", len(sheets)-most))
	}
	return strings.Join(names, ", ")
}

// taskSheet is the sheet to read of a task file. If the rows are a workbook too, --sheet is theirs.
func (o Options) taskSheet() string {
	if namedAsWorkbook(o.Rows) || namedAsWorkbook(o.RowsName) {
		return ""
	}
	return o.Sheet
}

// suggestOtherSheets is for a sheet that lacks a column, as a cover sheet does. A load that fails shows no notes.
func (s *source) suggestOtherSheets() error {
	if s.otherSheets == "" {
		return nil
	}
	return fmt.Errorf("is the first sheet with content; if the data is in another, choose it with --sheet: %s", s.otherSheets)
}

// refuseIdleSheet catches a --sheet that chose nothing.
func (l *loader) refuseIdleSheet() {
	if l.options.Sheet != "" && len(l.report.sheets) == 0 && !l.report.failed() {
		l.report.add("--sheet", errors.New("needs a workbook; give an .xlsx file to --rows or -f, or leave --sheet out"))
	}
}
