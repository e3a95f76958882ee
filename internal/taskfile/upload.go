package taskfile

import (
	"bytes"
	"errors"

	"github.com/redraft/redraft/internal/charset"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/workbook"
	"github.com/redraft/redraft/tasks"
)

// An Upload is a file of rows that a remote caller sent. It is read as [Options.Rows] is.
type Upload struct {
	// Name stands for the file in errors and notes, and its extension tells the format. It is never opened.
	Name string
	Data []byte
	// Sheet and Encoding are as in [Options].
	Sheet, Encoding string
}

// An Outline is what a person needs to know of a table to write a task for it.
type Outline struct {
	// Sheet is the sheet that was read, of a workbook.
	Sheet string
	// First has the first few of Count rows.
	First []tasks.Row
	Count int
	Notes []string
}

const outlineRows = 3

// Outline reads every row. The template, which may be empty, helps to tell the header from a title.
// With an error, the outline has the rows that could be read.
func (u Upload) Outline(template tasks.Spec) (outline Outline, err error) {
	l := &loader{}
	defer l.input.Close()
	src := l.openUpload(u)
	if src == nil {
		return outline, l.report.err()
	}
	if src.sheet != nil {
		outline.Sheet = src.sheet.Name
	}
	all, err := openRows(src, spec.Placeholders(template))
	if l.report.add(src.name, err); err != nil {
		return outline, l.report.err()
	}
	for r, err := range all {
		if l.report.add(src.name, err); err == nil && len(outline.First) < outlineRows {
			outline.First = append(outline.First, r.Row)
		}
		if outline.Count++; outline.Count > spec.MaxJobs {
			l.report.add(src.name, errors.New("has more than 1,000,000 rows, the limit for a batch; split it"))
			break
		}
		if l.report.full {
			break
		}
	}
	if outline.Count == 0 {
		l.report.add(src.name, errors.New("has no rows"))
	}
	outline.Notes = l.report.notes
	return outline, l.report.err()
}

// Sheets names the sheets of a workbook. Any other file has none.
func (u Upload) Sheets() (names []string) {
	book, err := workbook.Open(bytes.NewReader(u.Data), int64(len(u.Data)))
	if err != nil {
		return nil // Reading the rows says what is wrong.
	}
	for _, sheet := range book.Sheets {
		names = append(names, sheet.Name)
	}
	return names
}

// Repeat reads a task file as [Parse] does, and repeats its tasks for each row of the upload.
func (u Upload) Repeat(name string, data []byte) (*Input, error) {
	l := &loader{hold: true, remote: true, templated: true}
	file, err := memorySource(name, data, &l.report)
	if err != nil {
		return nil, err
	}
	if l.readTasks(file, formatJSON); !l.report.failed() {
		if src := l.openUpload(u); src != nil {
			l.readRows(src)
			src.report = nil
		}
	}
	if err := l.report.err(); err != nil {
		l.input.Close()
		return nil, err
	}
	l.input.Notes = l.report.notes
	return &l.input, nil
}

// openUpload reports why, if it returns nil.
func (l *loader) openUpload(u Upload) *source {
	if u.Encoding != "" {
		var err error
		if l.encoding, err = charset.Named(u.Encoding); err != nil {
			l.report.add(u.Name, err)
			return nil
		}
	}
	l.options.Stdin = bytes.NewReader(u.Data)
	return l.open(origin{path: "-", name: u.Name, sheet: u.Sheet})
}
