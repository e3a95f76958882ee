package tree

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// IsPrivate reports whether a path is, or is inside, .git or a .env file, in any case. Those are never
// stored, shown or written.
func IsPrivate(name string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), func(part string) bool {
		part = strings.TrimRight(part, ". ") // Windows drops these.
		return part == ".git" || part == "git~1" || part == ".env" || strings.HasPrefix(part, ".env.")
	})
}

// IsStoreFile reports whether a path is named like a file of the local store. A process that opens and closes one
// loses SQLite's locks on it.
func IsStoreFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	return base == "redraft.db" || strings.HasPrefix(base, "redraft.db-")
}

// IsIgnoreFile reports whether a path is a .gitignore, in any case.
func IsIgnoreFile(name string) bool { return strings.EqualFold(path.Base(name), ".gitignore") }

// CheckWritable says why a draft may not write a file at this path of the tree. The error reads on from
// the path.
func (t *Tree) CheckWritable(name string) error {
	switch entry, exists := t.Find(name); {
	case IsPrivate(name):
		return errors.New("is inside .git or is a .env file")
	case IsStoreFile(name):
		return errors.New("is a file of Redraft's store")
	case entry.IsLink():
		return errors.New("is a symbolic link")
	case exists:
		return nil
	case len(t.Under(name+"/")) > 0:
		return errors.New("is a folder")
	}
	for folder := path.Dir(name); folder != "." && folder != "/"; folder = path.Dir(folder) {
		if _, found := t.Find(folder); found {
			return fmt.Errorf("is under %q, which is a file or a link", folder)
		}
	}
	for _, entry := range t.Under("") {
		if len(entry.Path) == len(name) && strings.EqualFold(entry.Path, name) {
			return fmt.Errorf("differs only in case from %q", entry.Path)
		}
	}
	return nil
}
