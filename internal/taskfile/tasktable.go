package taskfile

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/redraft/redraft/internal/spec"
)

// openTaskTable reads the header of a table whose columns are a task's fields.
func openTaskTable(src *source) (*table, error) {
	l, err := findLayout(src, scoreTaskHeader)
	if err != nil {
		return nil, err
	}
	t, err := newTable(src, l, headerField, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	t.ofTasks = true

	line := l.columns().line
	var errs []error
	for _, name := range t.names {
		if _, known := taskFields[name]; !known && name != "" && len(errs) < maxErrors/2 {
			errs = append(errs, unknownField(name, line, fieldNames))
		}
	}
	if l.score == 0 {
		errs = append(errs, errorAt(line, `has no column "task"; add a header, or give a table of data as --rows`), src.suggestOtherSheets())
	}
	return t, errors.Join(errs...)
}

// headerField returns the field that a header cell means, such as max_retries for "Max Retries",
// or else the cell.
func headerField(text string) string {
	letters := func(name string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || r == '_' || r == '-' {
				return -1
			}
			return unicode.ToLower(r)
		}, name)
	}
	if len(text) < 100 {
		want := letters(text)
		if i := slices.IndexFunc(fieldNames, func(name string) bool { return letters(name) == want }); i >= 0 {
			return fieldNames[i]
		}
	}
	return strings.TrimSpace(text)
}

// knownFields lists the fields that the cells of rec name.
func knownFields(rec record) (known []string) {
	for _, c := range rec.cells {
		if name := headerField(c.text); taskFields[name] != nil {
			known = append(known, name)
		}
	}
	return known
}

func scoreTaskHeader(rec record) int {
	if known := knownFields(rec); slices.Contains(known, "task") {
		return len(known)
	}
	return 0
}

// looksLikeTaskTable tells a table from a list of tasks, which has commas too. A header with a
// wrong name counts, so that it gets its error and does not become a task.
func looksLikeTaskTable(src *source) bool {
	l, err := findLayout(src, func(rec record) int {
		known := knownFields(rec)
		if !slices.Contains(known, "task") { // A newer field must not turn a list that starts "Attachments, receipts" into a table.
			known = slices.DeleteFunc(known, func(name string) bool { return taskFields[name].Feature != "" })
		}
		wordy := slices.ContainsFunc(rec.cells, func(c cell) bool { return len(strings.Fields(c.text)) > 3 })
		if wordy || 2*len(known) < rec.filled() && !slices.Contains(known, "task") {
			return 0
		}
		return len(known)
	})
	if err != nil || l.score == 0 {
		return false
	}
	// A line of a list may happen to be "Task", or "Review, check". So a header must have two of three signs:
	// several cells, the first line of the file, and a cell "task".
	wide, atTop, hasTask := l.columns().filled() > 1, l.header == 0, scoreTaskHeader(l.columns()) > 0
	return wide && (atTop || hasTask) || atTop && hasTask
}

// isProse reports whether a field is likely to hold a comma.
func isProse(field string) bool { return hasKind(field, spec.Text, spec.Label) }

// takesAnyText reports whether half of a sentence would pass as the field's value.
func takesAnyText(field string) bool {
	return isProse(field) || hasKind(field, spec.Model, spec.Level, spec.FileName)
}

func hasKind(name string, kinds ...spec.Kind) bool {
	field := taskFields[name]
	return field != nil && slices.Contains(kinds, field.Value.Kind)
}
