package taskpath

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

const contextField = "context_files"

// Varies reports whether an entry of context_files or attachments depends on the row.
func (f *Folder) Varies(entry string) bool { return strings.Contains(entry, "{{") && !f.has(entry) }

// Context turns the entries of context_files into plain names for [Folder.Read]. The row is nil if there
// are no rows. A list of plain names comes back as it is, so its batch keeps its digest.
// The error is a [*spec.FieldError].
func (f *Folder) Context(entries []string, row tasks.Row) ([]string, error) {
	return f.expand(contextField, entries, row)
}

// expand fills in the entries of a field and matches their globs.
func (f *Folder) expand(field string, entries []string, row tasks.Row) (names []string, err error) {
	seen := map[string]bool{}
	for _, entry := range entries {
		var found []string
		switch {
		case row != nil && f.Varies(entry):
			found, err = f.fill(field, entry, row)
		case isGlob(entry) && !f.has(entry):
			found, err = f.glob(entry)
			err = problem(field, entry, err)
		default:
			names, seen[entry] = append(names, entry), true
		}
		if err != nil {
			return nil, err
		}
		for _, name := range found {
			if !seen[name] {
				names, seen[name] = append(names, name), true
			}
		}
	}
	return names, nil
}

func isGlob(entry string) bool {
	_, isName := change.Prefix(entry)
	return !isName
}

// fill returns the files that an entry names for one row. A value is never a glob, and an entry that
// comes out empty names nothing.
func (f *Folder) fill(field, entry string, row tasks.Row) (names []string, _ error) {
	name, err := spec.Fill(field, entry, row, func(cell tasks.Cell) string { return cell.Value })
	if err != nil || strings.TrimSpace(name) == "" {
		return nil, err
	}
	pattern, patternErr := spec.Fill(field, entry, row, spec.LiteralName)
	masked, maskErr := spec.Fill(field, entry, row, f.mask)
	if err := cmp.Or(patternErr, maskErr); err != nil {
		return nil, err
	}

	switch name = filepath.ToSlash(name); {
	case f.checkInside(name) != nil:
		err = f.checkInside(name)
	case hidesMore(name, filepath.ToSlash(masked)):
		err = errors.New("is hidden or is in a hidden folder, which a value from rows cannot name")
	case isGlob(pattern) && !f.has(name):
		names, err = f.glob(pattern)
	default:
		names, err = []string{path.Clean(name)}, f.admit(path.Clean(name))
	}
	return names, problem(field, name, err)
}

// mask stands in for a value from a table: it has as many folders, and none of them is hidden.
func (f *Folder) mask(cell tasks.Cell) string {
	if f.isFileColumn(cell.Column) {
		return cell.Value
	}
	return "x" + strings.Repeat("/x", strings.Count(filepath.ToSlash(cell.Value), "/"))
}

// hidesMore reports whether some part of name is hidden and the same part of masked is not.
func hidesMore(name, masked string) bool {
	written := strings.Split(masked, "/")
	for i, part := range strings.Split(name, "/") {
		if part != "." && strings.HasPrefix(part, ".") && !strings.HasPrefix(written[i], ".") {
			return true
		}
	}
	return false
}

// Read returns the text of a context file, by its plain name. The error is a [*spec.FieldError].
func (f *Folder) Read(name string) (string, error) {
	if text, given := f.texts[name]; given {
		return text, nil
	}
	if err := f.admitToWorkspace(name); err != nil {
		return "", problem(contextField, name, err)
	}
	return spec.ReadContext(f.dir, name)
}

// admitToWorkspace refuses a plain name that the workspace, if there is one, does not store.
func (f *Folder) admitToWorkspace(name string) error {
	if f.stored == nil {
		return nil
	}
	return f.admit(path.Clean(filepath.ToSlash(name)))
}

// Fixed returns the entries of context_files or attachments that are the same for every row.
func (f *Folder) Fixed(entries []string) []string {
	return slices.DeleteFunc(slices.Clone(entries), f.Varies)
}
