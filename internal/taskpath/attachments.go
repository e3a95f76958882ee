package taskpath

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/attachment"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

const attachmentsField = "attachments"

var (
	webAddress    = regexp.MustCompile(`(?i)https?://`)
	errWebAddress = errors.New("is a web address, and nothing is fetched; download the file and give its path")
)

// Attachments is [Folder.Context] for the entries of attachments, and its names are for [Folder.ReadAttachment].
// A value from a table loses its outer spaces, and may have backslashes between its folders. An entry whose
// values are all empty names nothing.
func (f *Folder) Attachments(entries []string, row tasks.Row) ([]string, error) {
	if len(entries) == 0 {
		return entries, nil
	}
	row = f.withTidyPaths(row)
	var kept []string
	for _, entry := range entries {
		name, blank := entry, false
		if row != nil && f.Varies(entry) {
			name, blank = fillBlank(entry, row)
		}
		if webAddress.MatchString(name) {
			return nil, problem(attachmentsField, name, errWebAddress)
		}
		if !blank {
			kept = append(kept, entry)
		}
	}
	names, err := f.expand(attachmentsField, kept, row)
	if err != nil {
		return nil, err
	}
	if err := attachment.CheckCount(len(names)); err != nil {
		return nil, &spec.FieldError{Field: attachmentsField, Message: err.Error()}
	}
	return names, nil
}

func (f *Folder) withTidyPaths(row tasks.Row) tasks.Row {
	row = slices.Clone(row)
	for i, cell := range row {
		if !f.isFileColumn(cell.Column) {
			row[i].Value = strings.ReplaceAll(strings.TrimSpace(cell.Value), `\`, "/")
		}
	}
	return row
}

// fillBlank fills in an entry, and reports whether it has values and all of them are empty.
func fillBlank(entry string, row tasks.Row) (name string, blank bool) {
	values, size := 0, 0
	name, err := spec.Fill(attachmentsField, entry, row, func(cell tasks.Cell) string {
		values, size = values+1, size+len(cell.Value)
		return cell.Value
	})
	return name, err == nil && values > 0 && size == 0
}

// ReadAttachment reads and validates an attachment, by its plain name. The error is a [*spec.FieldError].
func (f *Folder) ReadAttachment(name string) (a model.Attachment, err error) {
	read := func(r io.Reader) (err error) {
		a, err = attachment.Read(name, r)
		return err
	}
	if content, given := f.texts[name]; given {
		err = read(strings.NewReader(content))
	} else if err = f.admitToWorkspace(name); err == nil {
		err = spec.ReadInside(f.dir, name, read)
	}
	return a, problem(attachmentsField, name, err)
}

// CheckAttached refuses a job whose attachments, up to the named one, have too many bytes. The error is a [*spec.FieldError].
func CheckAttached(name string, size int) error {
	return problem(attachmentsField, name, attachment.CheckTotal(size))
}
