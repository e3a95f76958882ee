package taskfile

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/workbook"
)

// sheetRecords yields a record for each row of a sheet that is not blank. Its line is the row's number.
func sheetRecords(sheet *workbook.Sheet) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for row, err := range sheet.Rows {
			if err != nil {
				yield(record{}, err)
				return
			}
			rec := record{line: row.Number, inSheet: true, hidden: row.Hidden, cells: make([]cell, row.Cells[len(row.Cells)-1].Column)}
			for _, c := range row.Cells {
				// As with quotes in CSV, there is no doubt where the cell ends.
				rec.cells[c.Column-1] = cell{text: c.Text, quoted: true, problem: c.Problem, merged: c.Merged}
			}
			if rec.filled() > 0 && !yield(rec, nil) {
				return
			}
		}
	}
}

// findSheetLayout picks the header of a sheet, as [findLayout] does for text.
func findSheetLayout(src *source, score func(record) int) (l layout, err error) {
	for rec, err := range sheetRecords(src.sheet) {
		if err != nil {
			return l, err
		}
		if !l.addToSample(rec) {
			break
		}
	}
	if len(l.sample) == 0 {
		return l, errors.New("is empty; it needs a header and at least one row")
	}
	l.pickHeader(score)

	// Cells that are merged downwards make one header of several rows. The lowest has a name for each column.
	for l.header+1 < len(l.sample) && l.sample[l.header+1].continues(l.columns()) {
		l.header++
	}
	for l.header > 0 && l.columns().continues(l.sample[l.header-1]) {
		src.notef("the header has merged cells over several rows; the names are those in row %d", l.columns().line)
		l.sample = slices.Delete(l.sample, l.header-1, l.header)
		l.header--
	}
	for i, c := range l.columns().cells {
		if c.problem != "" {
			return l, cellError(l.columns(), i, "%s", c.problem)
		}
	}
	return l, nil
}

// continues reports whether r shares a merged cell with an earlier record.
func (r record) continues(earlier record) bool {
	return slices.ContainsFunc(r.cells, func(c cell) bool { return c.merged != nil && c.merged.Top <= earlier.line })
}

func cellError(rec record, i int, format string, args ...any) *Error {
	return &Error{Part: "cell " + workbook.CellName(i+1, rec.line), Message: fmt.Sprintf(format, args...)}
}

// sheetEntries is [table.entries] for a sheet.
func (t *table) sheetEntries(yield func(*value, error) bool) {
	var first, last record // Of the data.
	notes := sheetNotes{src: t.src}
	for rec, err := range sheetRecords(t.src.sheet) {
		switch {
		case err != nil:
			yield(nil, err)
			return
		case rec.line <= t.columns().line:
			continue
		case t.repeatsHeader(rec):
			t.src.notef("skipped row %d, which repeats the header", rec.line)
			continue
		}
		named, err := t.checkCells(rec, &notes)
		if err == nil && named == 0 {
			t.src.notef("skipped row %d, which has no value in a column with a name", rec.line)
			continue
		}
		if last = rec; first.cells == nil {
			first = rec
		}
		notes.countIfHidden(rec)
		var entry *value
		if err == nil {
			entry = t.sheetEntry(rec)
		}
		if !yield(entry, err) {
			return
		}
	}
	notes.tellHidden()
	t.noteOddRows(first, last)
}

// checkCells refuses a cell that would give a task a wrong value, and counts the values that are
// under a name. A formula with no stored value is none: such formulas are often filled down past the data.
func (t *table) checkCells(rec record, notes *sheetNotes) (named int, err error) {
	for i, c := range rec.cells {
		switch {
		case c.blank():
		case i >= len(t.names) || t.names[i] == "":
			if merged := t.mergedHeaderOver(i); merged != nil {
				return 0, cellError(rec, i, "is under the merged header cells %s, so its column has no name of its own; unmerge them, and name each column in one row", merged)
			}
			if t.ofTasks && (i > 0 || c.text != digits(c.text)) {
				return 0, cellError(rec, i, "has %s in a column without a name; name the column, or clear the cell", spec.Quote(c.text))
			}
			notes.unnamed(i)
		case c.problem != "" && t.uses(t.names[i]):
			return 0, cellError(rec, i, "%s", c.problem)
		default:
			if c.text != "" {
				named++
			}
			notes.oddCell(rec, i)
		}
	}
	return named, nil
}

func (t *table) mergedHeaderOver(i int) *workbook.Range {
	header := t.columns().cells
	for _, c := range slices.Backward(header[:min(i, len(header))]) {
		if c.merged != nil && c.merged.Right > i {
			return c.merged
		}
	}
	return nil
}

func (t *table) sheetEntry(rec record) *value {
	entry := &value{kind: kindObject, line: rec.line}
	for i, name := range t.names {
		if name == "" {
			continue
		}
		text := ""
		if i < len(rec.cells) {
			text = rec.cells[i].text
		}
		if t.ofTasks && !strings.Contains(text, "\n") { // Several lines keep their indentation.
			text = strings.TrimSpace(text)
		}
		entry.members = append(entry.members, member{name, rec.line, &value{kind: kindText, line: rec.line, text: text}})
	}
	return entry
}
