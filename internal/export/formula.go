package export

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// escapeFormulas applies escapeFormula to every cell, in place.
func escapeFormulas(cells []string) []string {
	for i, cell := range cells {
		cells[i] = escapeFormula(cell)
	}
	return cells
}

var negativeNumber = regexp.MustCompile(`\A-\d+([.,]\d+)?\z`)

// escapeFormula puts an apostrophe before a cell that a spreadsheet would take for a formula. Some trim
// a cell first, and some accept the full-width signs. A negative number stays a number.
func escapeFormula(cell string) string {
	visible := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	isFormula := startsWithAny(visible, "=+-@＝＋－＠") || startsWithAny(cell, "\t\r")
	if isFormula && !negativeNumber.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

func startsWithAny(text, characters string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune(characters, first)
}
