package taskfile

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// A row is a [tasks.Row] with where it starts.
type row struct {
	tasks.Row
	line int
	part string
}

// placeholders lists the names that the templates ask for.
func (l *loader) placeholders() []string {
	used := map[string]bool{}
	for _, t := range l.held {
		for _, name := range spec.Placeholders(t.Spec) {
			used[name] = true
		}
	}
	return slices.Sorted(maps.Keys(used))
}

func (l *loader) readRows(src *source) {
	names := l.placeholders()
	all, err := openRows(src, names)
	if err != nil {
		l.report.add(src.name, err)
		return
	}
	l.checkRows(src, all, names)
}

// checkRows validates the tasks for every row, and gives the submission its rows.
func (l *loader) checkRows(src *source, all iter.Seq2[row, error], names []string) {
	count, gaps, unattached := 0, newGaps(names), attachmentColumns(l.held)
	for r, err := range all {
		if count++; count*len(l.held)*max(len(l.files), 1) > spec.MaxJobs {
			l.report.add(src.name, errors.New("makes more than 1,000,000 jobs, the limit for a batch; split it"))
			return
		}
		if l.report.add(src.name, err); err == nil {
			joined, clash := l.withFileColumns(r.Row)
			if l.report.add(src.name, clash); clash != nil {
				return
			}
			unattached.see(joined)
			if gaps.see(row{joined, r.line, r.part}); count == 1 {
				l.noteIdleColumns(src, r.Row, names)
			}
			// A name that the first row lacks is a mistake in the template, and would be reported for every row.
			if l.checkEachFile(src, r, names); count == 1 && l.report.failed() && lacksColumn(joined, names) {
				l.report.add(src.name, src.suggestOtherSheets())
				return
			}
		}
		if err := l.checkFilled(); err != nil || l.report.full {
			l.report.add(src.name, err)
			return
		}
	}
	if count == 0 {
		l.report.add(src.name, errors.New("has no rows"))
	}
	if !l.report.failed() {
		gaps.tell(src, &l.report)
		unattached.tell(src, &l.report)
	}
	l.input.Rows = reread(src, all, func(r row) tasks.Row { return r.Row })
}

func (l *loader) checkRow(src *source, r row) {
	size := 0
	for _, t := range l.held {
		rendered, err := spec.Render(t.Spec, r.Row)
		l.filled += max(spec.Size(t.Spec), spec.Size(rendered))
		if size += spec.Size(rendered); size > spec.MaxTemplateBytes {
			l.report.add(src.name, &Error{Line: r.line, Part: r.part, Message: spec.ErrRowExpands.Error()})
			return
		}
		if err == nil {
			err = l.validate(rendered, r.Row)
		}
		for _, problem := range fieldErrors(err) {
			message := problem.Message
			if from := l.place(t, problem.Field, ""); from.File != commandLine {
				l.report.linesToRows(from)
				message += fmt.Sprintf(" (for %s)", from.where())
			}
			l.report.add(src.name, &Error{Line: r.line, Part: r.part, Field: problem.Field, Message: message})
		}
	}
}

func lacksColumn(r tasks.Row, names []string) bool { return countColumns(r, names) < len(names) }

// noteIdleColumns warns if the template uses no column, or uses one in check, where it is not replaced.
func (l *loader) noteIdleColumns(src *source, first tasks.Row, names []string) {
	if countColumns(first, names) == 0 {
		src.notef("no {{column}} of it is used, so every row makes the same task")
	}
	for _, t := range l.held {
		if countColumns(first, spec.Placeholders(tasks.Spec{Task: t.Check})) > 0 {
			src.notef("rows do not fill in check, so that a value cannot become a command; pass it through files")
		}
	}
}

func countColumns(r tasks.Row, names []string) (count int) {
	for _, name := range names {
		if spec.HasColumn(r, name) {
			count++
		}
	}
	return count
}

// openRows reads the top of a file of rows. names are what the templates ask for, which is how a
// table's header is told from a title.
func openRows(src *source, names []string) (iter.Seq2[row, error], error) {
	if src.isEmpty() {
		return nil, errors.New("is empty; it needs at least one row")
	}
	form, err := src.rowFormat()
	var all entries
	switch {
	case err != nil:
		return nil, err
	case form == formatJSON:
		all = jsonEntries(src, false)
	case form == formatJSONL:
		all = eachLine(src, parseJSON)
	default:
		t, err := openRowTable(src, names)
		if err != nil {
			return nil, err
		}
		all = t.entries
	}
	if form != formatTable {
		if err := refuseDataFrame(src, form, all); err != nil {
			return nil, err
		}
	}
	return makeRows(src, all), nil
}

func makeRows(src *source, all entries) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		n := 0
		for entry, err := range all {
			var r row
			if n++; err == nil {
				r, err = makeRow(entry)
				r.part = src.part("row", n)
				err = inPart(r.part, err)
			}
			if !yield(r, err) {
				return
			}
		}
	}
}

func openRowTable(src *source, names []string) (*table, error) {
	sought := names[:min(len(names), 100)] // More names would only slow the search for the header.
	l, err := findLayout(src, func(rec record) int {
		header := make(tasks.Row, len(rec.cells))
		for i, c := range rec.cells {
			header[i].Column = c.text
		}
		return countColumns(header, sought)
	})
	if err != nil {
		return nil, err
	}
	uses := func(column string) bool { return countColumns(tasks.Row{{Column: column}}, names) > 0 }
	return newTable(src, l, func(column string) string { return column }, uses)
}

func makeRow(entry *value) (row, error) {
	if entry.kind != kindObject {
		return row{}, errorAt(entry.line, `has %s where a row belongs, such as {"column": "value"}`, entry.describe())
	}
	r := row{Row: make(tasks.Row, len(entry.members)), line: entry.line}
	size := 0
	for i, m := range entry.members {
		cell := tasks.Cell{Column: m.key, Value: m.text, Literal: m.kind != kindText}
		if cell.Literal {
			var out strings.Builder
			m.writeJSON(&out)
			cell.Value = out.String()
		}
		r.Row[i] = cell
		size += len(cell.Column) + len(cell.Value)
	}
	if size > spec.MaxTaskBytes {
		return row{}, tooLarge(entry.line)
	}
	return r, nil
}
