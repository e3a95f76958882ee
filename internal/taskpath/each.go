package taskpath

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// Each returns the files that the submission's Each names, in order of path. There is at least one.
// The error is a [*spec.FieldError].
func (f *Folder) Each() ([]string, error) {
	switch {
	case f.each == Stdin:
		return f.listed(f.texts[Stdin])
	case f.has(f.each):
		return f.listed(f.each)
	}
	names, err := f.glob(f.each)
	return names, problem("each", f.each, err)
}

// listed reads paths as find and git print them: one a line, or with NULs between them.
func (f *Folder) listed(text string) (names []string, _ error) {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' || r == 0 }) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		name := f.relative(line)
		if err := f.admit(name); err != nil {
			return nil, problem("each", line, err)
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return nil, problem("each", Stdin, errors.New("reads paths from stdin, which has none"))
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// relative cleans a path, and makes an absolute one relative to the folder.
func (f *Folder) relative(name string) string {
	if root, err := filepath.Abs(f.Path(".")); err == nil && filepath.IsAbs(name) {
		if inside, err := filepath.Rel(root, name); err == nil {
			name = inside
		}
	}
	return path.Clean(filepath.ToSlash(name))
}

// Row returns the columns of a file, followed by those of with, which may be nil.
func Row(file string, with tasks.Row) (tasks.Row, error) {
	base, ext := path.Base(file), path.Ext(file)
	if ext == base { // As in .gitignore.
		ext = ""
	}
	row := tasks.Row{
		{Column: "path", Value: file},
		{Column: "dir", Value: path.Dir(file)},
		{Column: "stem", Value: strings.TrimSuffix(base, ext)},
		{Column: "ext", Value: ext},
	}
	for _, cell := range with {
		if spec.HasColumn(row, cell.Column) {
			return nil, fmt.Errorf("has the column %s, which each gives too; rename it", spec.Quote(cell.Column))
		}
	}
	return append(row, with...), nil
}

// isFileColumn reports whether each, and not a table, fills in a column.
func (f *Folder) isFileColumn(column string) bool {
	row, _ := Row("", nil)
	return f.each != "" && spec.HasColumn(row, column)
}

// problem says which field and path an error is about. It returns nil for nil.
func problem(field, name string, err error) error {
	if err == nil {
		return nil
	}
	return &spec.FieldError{Field: field, Message: fmt.Sprintf("%.300q %v", name, err)}
}
