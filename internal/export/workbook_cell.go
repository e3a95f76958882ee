package export

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"
)

// A style is how a cell looks.
type style struct {
	header bool
	tint   tint
	// format is a number format, or empty for Excel's General.
	format string
}

var tintColours = map[tint]string{grey: "EDEDED", yellow: "FFF2CC", red: "FADBD8"}

func (b *workbook) styleID(s style) (id int, err error) {
	if id, found := b.styles[s]; found {
		return id, nil
	}
	look := excelize.Style{Alignment: &excelize.Alignment{Vertical: "top", WrapText: true}}
	colour := tintColours[s.tint]
	if s.header {
		look.Font, colour = &excelize.Font{Bold: true, Family: "Calibri", Size: 11}, "DDE6F2"
	}
	if colour != "" {
		look.Fill = excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{colour}}
		for _, side := range []string{"left", "right", "top", "bottom"} { // A fill hides the grid.
			look.Border = append(look.Border, excelize.Border{Type: side, Color: "D0D0D0", Style: 1})
		}
	}
	if s.format != "" {
		look.CustomNumFmt = &s.format
	}
	b.styles[s], err = b.file.NewStyle(&look)
	return b.styles[s], err
}

// excelValue returns what a workbook stores for a cell, and the number format that shows it as it was written.
func excelValue(c cell) (value any, format string) {
	switch {
	case c.Text == "":
		return nil, ""
	case c.Kind == boolCell:
		return c.Text == "true", `"TRUE";"TRUE";"FALSE"` // Without a format, LibreOffice shows 1 and 0.
	case c.Kind == numberCell:
		if number, format, exact := excelNumber(c.Text); exact {
			return number, format
		}
	case c.Kind == shownCell:
		if number, format, ok := shownNumber(c.Text); ok {
			return number, format
		}
	}
	if escapeFormula(c.Text) != c.Text {
		format = "@" // It stays text when a person edits it, too.
	}
	return cutToFit(spellOut(c.Text)), format
}

// excelNumber reads a JSON number. It is not exact if Excel would round it or drop its sign.
func excelNumber(text string) (number float64, format string, exact bool) {
	const maxDigits, maxDecimals, smallest, largest = 15, 30, 1e-307, 1e307
	number, err := strconv.ParseFloat(text, 64)
	mantissa, _, scientific := strings.Cut(strings.ToLower(text), "e")
	whole, decimals, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+decimals, "-0")
	inRange := smallest <= math.Abs(number) && math.Abs(number) <= largest || digits == "" && !math.Signbit(number)
	if !scientific {
		format = strings.TrimSuffix("0."+strings.Repeat("0", len(decimals)), ".")
	}
	return number, format, err == nil && inRange && len(digits) <= maxDigits && len(decimals) <= maxDecimals
}

var (
	amount = regexp.MustCompile(`\A([$€£]?)(-?(?:0|[1-9]\d{0,2}(?:,\d{3})*)(?:\.\d+)?)(%?)\z`)
	// In much of the world, 1,234 is a little more than one.
	commaMayBeDecimal = regexp.MustCompile(`\A-?\d+,\d+\z`)
)

// shownNumber reads 12.5%, $1,234.50 and 2026-02-28 back into numbers, so that their columns can be summed and
// sorted as before. What has two readings, such as 01/02/2026, stays text.
func shownNumber(text string) (value any, format string, ok bool) {
	if match := amount.FindStringSubmatch(text); match != nil {
		symbol, digits, percent := match[1], strings.ReplaceAll(match[2], ",", ""), match[3]
		number, format, exact := excelNumber(digits)
		if percent != "" {
			number, _ = strconv.ParseFloat(digits+"e-2", 64) // It is in range if it is exact.
		}
		if digits != match[2] {
			format = "#,##" + format
		}
		if symbol != "" {
			format, exact = `"`+symbol+`"`+format, exact && number >= 0 // Excel would put the sign first.
		}
		return number, format + percent, exact && !commaMayBeDecimal.MatchString(match[2])
	}
	date, err := time.Parse(time.DateOnly, text)
	return date, "yyyy-mm-dd", err == nil && date.Year() > 1900 // Excel has no earlier dates, and miscounts 1900.
}

// In a workbook's XML, _x0041_ stands for "A". Excelize protects one such text, but not a chain of them.
var chainedEscapes = regexp.MustCompile(`(_x[[:xdigit:]]{4}_?){2,}`)

// spellOut makes visible what a workbook cannot store, as in ‹U+001B›.
func spellOut(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
			fmt.Fprintf(&out, "‹U+%04X›", r)
		} else {
			out.WriteRune(r)
		}
	}
	return chainedEscapes.ReplaceAllStringFunc(out.String(), func(chain string) string { return strings.ReplaceAll(chain, "_", "‹U+005F›") })
}

const cutMark = "... [cut: too long for a cell; a CSV table has it whole]"

// cutToFit keeps text within a cell's limit, which counts UTF-16 units.
func cutToFit(text string) string {
	units, keep := 0, 0
	for i, r := range text {
		if units <= excelize.TotalCellChars-len(cutMark) {
			keep = i
		}
		if units += utf16.RuneLen(r); units > excelize.TotalCellChars {
			return text[:keep] + cutMark
		}
	}
	return text
}
