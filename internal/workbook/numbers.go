package workbook

import (
	"encoding/xml"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// A numberFormat is a code such as "0.0%", or else the id of a built-in format. The zero value is General.
type numberFormat struct {
	code string
	id   int
}

// builtIn gives a code to the built-in formats that excelize lacks or that follow the reader's region.
// Such dates are written year first, which has only one reading.
func builtIn(id int) numberFormat {
	switch {
	case id == 5, id == 6:
		return numberFormat{code: `"$"#,##0;\("$"#,##0\)`}
	case id == 7, id == 8:
		return numberFormat{code: `"$"#,##0.00;\("$"#,##0.00\)`}
	case id == 20, id == 32:
		return numberFormat{code: "h:mm"}
	case id == 21, id == 33:
		return numberFormat{code: "h:mm:ss"}
	case id == 22:
		return numberFormat{code: "yyyy-mm-dd hh:mm"}
	case id == 14, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return numberFormat{code: "yyyy-mm-dd"}
	case id < 0, id >= 49:
		return numberFormat{}
	}
	return numberFormat{id: id}
}

// readFormats lists the number format of each cell style.
func readFormats(files archive, part string) (formats []numberFormat, err error) {
	if part == "" {
		return nil, nil
	}
	codes := map[int]string{}
	err = files.eachElement(part, func(parent string, e xml.StartElement) {
		id, _ := strconv.Atoi(attribute(e, "numFmtId")) // A style without one is General.
		switch code, custom := codes[id]; {
		case parent == "numFmts":
			codes[id] = attribute(e, "formatCode")
		case parent != "cellXfs" || len(formats) > excelize.MaxCellStyles:
		case !custom:
			formats = append(formats, builtIn(id))
		case code == "@" || strings.EqualFold(code, "General"):
			formats = append(formats, numberFormat{})
		default:
			formats = append(formats, numberFormat{code: code})
		}
	})
	return formats, err
}

// A formatter shows numbers in their formats. excelize does that only for a cell, so each number
// passes through the one cell of a workbook in memory.
type formatter struct {
	date1904 bool
	scratch  *excelize.File
	styles   map[numberFormat]int
}

func (f *formatter) show(stored string, format numberFormat) (string, error) {
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return stored, nil //nolint:nilerr // What is no number is shown as it is.
	}
	if format == (numberFormat{}) {
		return general(stored, number), nil
	}
	style, err := f.style(format)
	if err != nil {
		return "", err
	}
	const sheet, cell = "Sheet1", "A1"
	if err := errors.Join(f.scratch.SetCellFloat(sheet, cell, number, -1, 64), f.scratch.SetCellStyle(sheet, cell, cell, style)); err != nil {
		return "", err
	}
	shown, err := f.scratch.GetCellValue(sheet, cell)
	return strings.TrimSpace(shown), err // Formats pad with spaces to line digits up.
}

func (f *formatter) style(format numberFormat) (style int, err error) {
	if f.scratch == nil {
		f.scratch, f.styles = excelize.NewFile(), map[numberFormat]int{}
		if err := f.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &f.date1904}); err != nil {
			return 0, err
		}
	}
	style, known := f.styles[format]
	if !known {
		definition := excelize.Style{NumFmt: format.id}
		if format.code != "" {
			definition.CustomNumFmt = &format.code
		}
		style, err = f.scratch.NewStyle(&definition)
		f.styles[format] = style
	}
	return style, err
}

// general shows a number without a format as the formula bar does. The cell itself would show a
// barcode as 4.00638E+12, depending on its width.
func general(stored string, number float64) string {
	if strings.Trim(stored, "-0123456789") == "" {
		return stored
	}
	rounded := strconv.FormatFloat(number, 'G', 15, 64)
	if size := math.Abs(number); size < 1e-9 || size >= 1e21 {
		return rounded
	}
	number, _ = strconv.ParseFloat(rounded, 64) // It was just printed.
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// showDate shows a date that is stored as ISO 8601 text, and not as a count of days.
func (f *formatter) showDate(stored string, format numberFormat) (string, error) {
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if f.date1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
		if date, err := time.Parse(layout, stored); err == nil && date.After(epoch) && format != (numberFormat{}) {
			days := float64(date.UnixMilli()-epoch.UnixMilli()) / float64(24*time.Hour/time.Millisecond)
			return f.show(strconv.FormatFloat(days, 'f', -1, 64), format)
		}
	}
	return stored, nil
}
