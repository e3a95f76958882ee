package tree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// List returns, in order, the paths of the regular files that [Scan] would take. It reads none and has no limit.
func List(dir string) ([]string, error) {
	var paths []string
	err := walk(dir, func(name string, file fs.DirEntry) error {
		if file.Type().IsRegular() {
			paths = append(paths, name)
		}
		return nil
	})
	slices.Sort(paths)
	return paths, err
}

type visitor func(name string, file fs.DirEntry) error

// walk visits the regular files and links under dir that are not ignored, private or the store's. It follows no
// link but dir itself.
func walk(dir string, visit visitor) error {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	inherited, err := inheritedRules(dir)
	if err != nil {
		return err
	}
	return visit.folder(dir, "", inherited)
}

func (visit visitor) folder(dir, relative string, inherited rules) error {
	files, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	rs, err := inherited.enter(dir)
	if err != nil {
		return err
	}
	for _, file := range files {
		switch full, name := filepath.Join(dir, file.Name()), path.Join(relative, file.Name()); {
		case IsPrivate(file.Name()) || rs.ignores(full, file.IsDir()):
		case file.IsDir():
			err = visit.folder(full, name, rs)
		case IsStoreFile(name):
		case file.Type().IsRegular() || file.Type() == fs.ModeSymlink:
			err = visit(name, file)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // What vanishes meanwhile is left out.
			return err
		}
	}
	return nil
}
