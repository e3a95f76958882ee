package taskfile

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
)

// A table is a CSV or TSV file, or a sheet, whose header has been found.
type table struct {
	src *source
	layout
	// names are the keys of the entries, one for each column; "" for a column without a name.
	names []string
	// uses reports whether a column goes into the tasks.
	uses func(column string) bool
	// ofTasks is set for a task file, which is typed by hand more often than rows are: its cells
	// lose their outer spaces.
	ofTasks bool
	// padded is set when the header has a space after each delimiter, which then belongs to it.
	padded bool
}

// newTable checks the top of a table. name gives the key for a cell of the header.
func newTable(src *source, l layout, name func(string) string, uses func(column string) bool) (*table, error) {
	t := &table{src: src, layout: l, uses: uses}
	header := l.columns()
	t.padded = !slices.ContainsFunc(header.cells[1:], func(c cell) bool { return !c.spaced() || strings.HasSuffix(c.text, " ") })
	if !l.plainTitles() {
		return t, errorAt(l.sample[0].line, "looks like data, but the header is on %s %d; move the header up, or put an empty %[1]s under a title", src.lineWord(), header.line)
	}
	for _, title := range l.sample[:l.header] {
		first := slices.IndexFunc(title.cells, func(c cell) bool { return !c.blank() })
		src.notef("skipped title %s %d, %s", src.lineWord(), title.line, spec.Quote(title.cells[first].text))
	}

	return t, t.nameColumns(name)
}

// entries yields an object for each record under the header that is not blank.
func (t *table) entries(yield func(*value, error) bool) {
	if t.src.sheet != nil {
		t.sheetEntries(yield)
		return
	}
	records := newRecordReader(t.src, t.dialect)
	for records.lines.number < t.columns().line-1 {
		if _, err := records.lines.next(); err != nil {
			yield(nil, err)
			return
		}
	}
	var first, last record // Of the data.
	widthNoted := false
	for {
		rec, err := records.next()
		switch {
		case errors.Is(err, io.EOF):
			t.noteOddRows(first, last)
			return
		case err != nil:
			yield(nil, err) // After a quoting error, the rest cannot be split into cells reliably.
			return
		case rec.line == t.columns().line || rec.filled() == 0:
			continue
		case t.repeatsHeader(rec):
			t.src.notef("skipped line %d, which repeats the header", rec.line)
			continue
		case first.cells == nil:
			first = rec
		}
		last, widthNoted = rec, widthNoted || t.noteWidth(rec)
		if !yield(t.entry(rec, first)) {
			return
		}
	}
}

// repeatsHeader detects the second header of two files that were joined. In a table of one column,
// a cell that equals the header may be data.
func (t *table) repeatsHeader(rec record) bool {
	return (t.ofTasks || rec.filled() > 1) &&
		slices.EqualFunc(rec.cells, t.columns().cells, func(a, b cell) bool { return a.text == b.text })
}

func (t *table) entry(rec, first record) (*value, error) {
	if err := t.checkShape(rec, first); err != nil {
		return nil, err
	}
	entry := &value{kind: kindObject, line: rec.line, members: make([]member, 0, len(t.names))}
	cells := make([]value, len(t.names))
	for i, name := range t.names {
		var c cell
		if i < len(rec.cells) {
			c = rec.cells[i]
		}
		if t.ofTasks && !c.quoted {
			c.text = strings.TrimSpace(c.text)
		} else if t.padded && i > 0 && !c.quoted {
			c.text = strings.TrimPrefix(c.text, " ")
		}
		switch {
		case name != "":
			cells[i] = value{kind: kindText, line: rec.line, text: c.text}
			entry.members = append(entry.members, member{name, rec.line, &cells[i]})
		case !isBlank(c.text):
			if err := t.skipUnnamed(rec, i); err != nil {
				return nil, err
			}
		}
	}
	return entry, nil
}
