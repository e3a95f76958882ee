package workbook

import (
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// A formatter shows numbers in their formats. excelize does that only for a cell, so each number
// passes through the one cell of a workbook in memory.
type formatter struct {
	date1904 bool
	scratch  *excelize.File
	styles   map[string]int // By a format's code.
}

func (f *formatter) show(stored string, format numberFormat) (shown string, err error) {
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return stored, nil //nolint:nilerr // What is no number is shown as it is.
	}
	s, signed := format.sectionFor(number)
	size := math.Abs(number)
	switch {
	case s.hasValue:
		shown = s.before + general(strings.TrimPrefix(stored, "-"), size) + s.after
	case s.hasDate && number < 0: // Excel has no such date.
		return general(stored, number), nil
	case s.hasDate || s.hasDigits:
		size = rounded(size, s.decimals)
		shown, err = f.apply(s.code, size)
	default:
		return strings.TrimSpace(s.before), nil
	}
	if shown = strings.TrimSpace(shown); signed && size != 0 { // Formats pad with spaces to line digits up.
		shown = "-" + shown
	}
	return shown, err
}

// rounded rounds the decimal digits, as Excel does. excelize rounds the binary number, and so shows 1.005 as 1.00.
func rounded(number float64, decimals int) float64 {
	if decimals < 0 || number == math.Trunc(number) {
		return number
	}
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(number, 'G', 15, 64)) // It was just printed.
	number, _ = strconv.ParseFloat(exact.FloatString(decimals), 64)              // So was this.
	return number
}

// spacedThousands is a format such as # ##0.00, in which excelize misplaces the spaces.
var spacedThousands = regexp.MustCompile(`#(?:(?:\\? |" ")##[#0])+\.`)

func (f *formatter) apply(code string, number float64) (string, error) {
	if spacedThousands.MatchString(code) {
		shown, err := f.apply(spacedThousands.ReplaceAllString(code, "#,##0."), number)
		return strings.ReplaceAll(shown, ",", " "), err
	}
	if strings.Contains(code, ",##0%") { // Without a decimal point, excelize counts the % as a digit of the last group.
		shown, err := f.apply(strings.ReplaceAll(code, ",##0%", ",##0.0%"), number)
		return strings.Replace(shown, ".0%", "%", 1), err
	}
	style, err := f.style(code)
	if err != nil {
		return "", err
	}
	const sheet, cell = "Sheet1", "A1"
	if err := errors.Join(f.scratch.SetCellFloat(sheet, cell, number, -1, 64), f.scratch.SetCellStyle(sheet, cell, cell, style)); err != nil {
		return "", err
	}
	return f.scratch.GetCellValue(sheet, cell)
}

func (f *formatter) style(code string) (style int, err error) {
	if f.scratch == nil {
		f.scratch, f.styles = excelize.NewFile(), map[string]int{}
		if err := f.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &f.date1904}); err != nil {
			return 0, err
		}
	}
	style, known := f.styles[code]
	if !known {
		if style, err = f.scratch.NewStyle(&excelize.Style{CustomNumFmt: &code}); err == nil {
			f.styles[code] = style
		}
	}
	return style, err
}

// general shows a number without a format as the formula bar does. The cell itself would show a
// barcode as 4.00638E+12, depending on its width.
func general(stored string, number float64) string {
	if strings.Trim(stored, "-0123456789") == "" {
		return stored
	}
	digits := strconv.FormatFloat(number, 'G', 15, 64)
	if size := math.Abs(number); size < 1e-9 || size >= 1e21 {
		return digits
	}
	number, _ = strconv.ParseFloat(digits, 64) // It was just printed.
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// showDate shows a date that is stored as ISO 8601 text, and not as a count of days.
func (f *formatter) showDate(stored string, format numberFormat) (string, error) {
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if f.date1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
		if date, err := time.Parse(layout, stored); err == nil && date.After(epoch) && len(format.numbers) > 0 && format.numbers[0].hasDate {
			days := float64(date.UnixMilli()-epoch.UnixMilli()) / float64(24*time.Hour/time.Millisecond)
			return f.show(strconv.FormatFloat(days, 'f', -1, 64), format)
		}
	}
	return stored, nil
}
