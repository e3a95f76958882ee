package taskfile

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/redraft/redraft/internal/spec"
)

// nameColumns gives each column its key. A repeated name that is not used gets the column's number, so
// that the results keep both columns.
func (t *table) nameColumns(name func(string) string) error {
	header, seen := t.columns(), map[string]bool{}
	for i, c := range header.cells {
		key := ""
		if !isBlank(c.text) {
			if key = name(c.text); seen[canonical(key)] && !t.uses(key) {
				key = fmt.Sprintf("%s (column %d)", key, i+1)
				t.src.notef("has the column %s more than once; the results call this one %s", spec.Quote(c.text), spec.Quote(key))
			}
			if seen[canonical(key)] {
				return errorAt(header.line, "has the column %s twice; rename or remove one", spec.Quote(key))
			}
			seen[canonical(key)] = true
		}
		t.names = append(t.names, key)
	}
	return nil
}

// canonical is the form in which names are compared.
func canonical(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }

// skipUnnamed passes over the text in column i of rec, which has no name, or refuses it if it may belong
// in a task.
func (t *table) skipUnnamed(rec record, i int) error {
	switch text := rec.cells[i].text; {
	case i == 0 && text == digits(text):
		t.src.notef("ignored the first column, which has row numbers and no name")
	case t.ofTasks || t.spillsInto(rec, i):
		return errorAt(rec.line, "has %s in column %d, which has no name; name the column, or %s", spec.Quote(text), i+1, t.quoteAdvice())
	default:
		t.src.notef("ignored column %d, which has no name", i+1)
	}
	return nil
}

// spillsInto reports whether cell i looks like the end of the last named cell, which the template uses,
// cut off by a delimiter that should have been quoted.
func (t *table) spillsInto(rec record, i int) bool {
	if i == 0 || t.names[i-1] == "" || t.delimiter == "\t" || slices.ContainsFunc(t.names[i:], func(name string) bool { return name != "" }) {
		return false
	}
	cut := !rec.cells[i-1].quoted && rec.cells[i].spaced() && !t.padded || t.looksCut(record{cells: rec.cells[i-1 : i+1]})
	return cut && t.uses(t.names[i-1])
}
