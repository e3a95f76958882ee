package taskfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
)

var (
	totalLabel = regexp.MustCompile(`(?i)^\s*((grand |sub)?totals?|sum|summe|soma|gesamt|totale)\s*:?\s*$`)
	unitLabel  = regexp.MustCompile(`^\s*(\([^()]{1,12}\)|\[[^\[\]]{1,12}\]|[\p{Sc}%])\s*$`)

	endsInDigit     = regexp.MustCompile(`\d$`)
	startsWithDigit = regexp.MustCompile(`^\d`)
	openBracket     = regexp.MustCompile(`[(\[{][^)\]}]*$`)
)

// checkShape looks for the signs of a delimiter that should have been quoted, which would move text
// to the wrong column. Programs and people differ in how many empty cells they end a line with, so
// that alone is no sign.
func (t *table) checkShape(rec, first record) error {
	width, count := len(t.names), len(rec.cells)
	mismatch := func(rec record) error {
		return errorAt(rec.line, "does not match the header on line %d (cells: %d, columns: %d); %s", t.columns().line, len(rec.cells), width, t.quoteAdvice())
	}
	overflows := func(rec record) bool {
		return len(rec.cells) > width && (record{cells: rec.cells[width:]}).filled() > 0
	}
	switch {
	case overflows(rec), count > max(width, len(first.cells)) && t.looksCut(rec):
		return mismatch(rec)
	case len(first.cells) > max(width, count) && !overflows(first) && t.looksCut(first):
		return mismatch(first)
	case count > width || t.ofTasks:
		return t.checkCommas(rec)
	}
	return nil
}

// looksCut reports whether a delimiter of rec is inside a number or brackets, as in 1,000 or f(a,b).
func (t *table) looksCut(rec record) bool {
	for i, after := range rec.cells[1:] {
		before := rec.cells[i]
		if before.quoted || after.quoted || t.delimiter == "\t" {
			continue
		}
		if openBracket.MatchString(before.text) || t.delimiter == "," && endsInDigit.MatchString(before.text) && startsWithDigit.MatchString(after.text) {
			return true
		}
	}
	return false
}

// checkCommas finds `Write a, b and c` where there is room for its second half in the next column.
// A space after the comma gives it away, unless the header is typed that way too.
func (t *table) checkCommas(rec record) error {
	for i := 1; i < min(len(rec.cells), len(t.names)) && t.delimiter != "\t"; i++ {
		before, c := rec.cells[i-1], rec.cells[i]
		if !c.spaced() || t.columns().cells[i].spaced() || before.quoted || strings.HasSuffix(before.text, " ") {
			continue
		}
		if !t.ofTasks || isProse(t.names[i-1]) && takesAnyText(t.names[i]) {
			return errorAt(rec.line, "%s could be the end of %s or the column %s; %s, or remove the space after it",
				spec.Quote(c.text), spec.Quote(t.names[i-1]), spec.Quote(t.names[i]), t.quoteAdvice())
		}
	}
	return nil
}

func (t *table) quoteAdvice() string {
	advice := fmt.Sprintf("put quotes around a cell that holds %q", t.delimiter)
	if t.prose && !t.stated {
		advice += `, or add the first line "sep=;" to keep every comma`
	}
	return advice
}

// noteWidth tells how a line that is not as wide as the header was read, if rec is one.
func (t *table) noteWidth(rec record) (noted bool) {
	switch count := len(rec.cells); {
	case count > len(t.names):
		t.src.notef("line %d has more cells than the header; empty ones at the end of a line are ignored", rec.line)
	case slices.ContainsFunc(t.names[count:], func(name string) bool { return name != "" }):
		t.src.notef("line %d has fewer cells than the header, so the rest are empty; put quotes around a cell that holds a line break", rec.line)
	default:
		return false
	}
	return true
}

// noteOddRows points out the lines that a spreadsheet has around its data. They may be data, so
// they stay.
func (t *table) noteOddRows(first, last record) {
	left := max(0, slices.IndexFunc(t.names, func(name string) bool { return name != "" }))
	if slices.ContainsFunc(last.cells[:min(left+2, len(last.cells))], func(c cell) bool { return totalLabel.MatchString(c.text) }) {
		t.src.notef("%s %d looks like a row of totals; delete it if it should not become a job", t.src.lineWord(), last.line)
	}
	plain := func(c cell) bool { return !isBlank(c.text) && c.text != "-" && !unitLabel.MatchString(c.text) }
	if first.cells != nil && !slices.ContainsFunc(first.cells, plain) {
		t.src.notef("%s %d looks like a row of units; delete it if it should not become a job", t.src.lineWord(), first.line)
	}
}
