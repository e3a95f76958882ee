package taskfile

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/workbook"
)

const maxColumns = 20_000 // More than a spreadsheet has.

// A dialect is a way to split lines into cells.
type dialect struct {
	delimiter string
	// prose keeps a comma in its cell when a space follows, for a file of one column.
	prose bool
}

// A record is one row of a table as it was written. It may span lines.
type record struct {
	line  int
	cells []cell
	// inSheet is set for a row of a workbook, which may be hidden.
	inSheet, hidden bool
}

type cell struct {
	text   string
	quoted bool
	// problem and merged are those of a [workbook.Cell].
	problem string
	merged  *workbook.Range
}

func (c cell) blank() bool { return isBlank(c.text) && c.problem == "" }

// spaced reports whether c was typed with a space after the delimiter.
func (c cell) spaced() bool { return !c.quoted && strings.HasPrefix(c.text, " ") && !isBlank(c.text) }

// padded reports whether r has several cells, and a space after each delimiter that text follows.
func (r record) padded() bool {
	return r.filled() > 1 && !slices.ContainsFunc(r.cells[1:], func(c cell) bool { return !c.spaced() && !isBlank(c.text) })
}

// filled counts the cells that are not blank.
func (r record) filled() (count int) {
	for _, c := range r.cells {
		if !c.blank() {
			count++
		}
	}
	return count
}

// apartFrom reports whether an empty line comes between earlier and r.
func (r record) apartFrom(earlier record) bool {
	end := earlier.line
	for _, c := range earlier.cells {
		if !r.inSheet {
			end += strings.Count(c.text, "\n")
		}
	}
	return r.line > end+1
}

// A recordReader reads CSV and its kin. [encoding/csv] cannot serve: it either refuses the quote
// in 5" disk or lets an unclosed one swallow the file, it holds a record of any size, and it does
// not tell which cells were quoted, which is the evidence for a stray comma.
type recordReader struct {
	dialect
	lines *lineReader
}

func newRecordReader(src *source, d dialect) *recordReader {
	return &recordReader{d, newLineReader(src.text())}
}

// next returns [io.EOF] after the last record. A line break in a cell becomes "\n".
func (r *recordReader) next() (record, error) {
	rest, err := r.lines.next()
	if err != nil {
		return record{}, err
	}
	rec := record{line: r.lines.number}
	for size := 0; ; {
		var c cell
		if c, rest, err = r.cell(rest); err != nil {
			return rec, err
		}
		rec.cells = append(rec.cells, c)
		switch size += len(c.text); {
		case size > maxRawBytes:
			return rec, tooLarge(rec.line)
		case len(rec.cells) > maxColumns:
			return rec, errorAt(rec.line, "has more than 20,000 cells")
		case rest == "":
			return rec, nil
		}
		rest = rest[len(r.delimiter):]
	}
}

// cell reads the cell at the start of line. rest is empty or starts with the delimiter.
func (r *recordReader) cell(line string) (c cell, rest string, err error) {
	opening := line
	if r.delimiter != "\t" {
		opening = strings.TrimLeft(line, " ") // People type a space after the comma.
	}
	if inner, quoted := strings.CutPrefix(opening, `"`); quoted {
		start := r.lines.number
		text, after, err := r.quoted(inner)
		after = strings.TrimLeft(after, " ")
		switch {
		case err != nil:
			return c, "", err
		case after == "" || strings.HasPrefix(after, r.delimiter):
			return cell{text: text, quoted: true}, after, nil
		case r.delimiter != "\t" || r.lines.number != start || strings.Contains(text, "\t"):
			return c, "", errorAt(start, `has text after the quote that closes a cell; put the whole cell in quotes, and write "" for each quote in it`)
		}
		// Programs that write tabs often quote nothing, so `"Yes," he said` is plain text.
	}
	end := r.cellEnd(line)
	return cell{text: line[:end]}, line[end:], nil
}

func (r *recordReader) cellEnd(line string) int {
	for end := 0; ; end++ {
		next := strings.Index(line[end:], r.delimiter)
		if next < 0 {
			return len(line)
		}
		if end += next; !r.prose || !strings.HasPrefix(line[end:], ", ") {
			return end
		}
	}
}

// quoted reads from just after an opening quote to just after the closing one.
func (r *recordReader) quoted(line string) (text, after string, err error) {
	start := r.lines.number
	var out strings.Builder
	for out.Len() <= maxRawBytes {
		before, after, found := strings.Cut(line, `"`)
		out.WriteString(before)
		switch {
		case found && !strings.HasPrefix(after, `"`):
			return out.String(), after, nil
		case found:
			out.WriteByte('"')
			line = after[1:]
		default:
			out.WriteByte('\n')
			if line, err = r.lines.next(); errors.Is(err, io.EOF) {
				return "", "", errorAt(start, `has a quote that is never closed; write "" for a quote inside a quoted cell`)
			} else if err != nil {
				return "", "", err
			}
		}
	}
	problem := tooLarge(start)
	problem.Message += "; is a quote left open?"
	return "", "", problem
}
