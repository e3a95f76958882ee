package taskpath

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/tree"
)

// Errors in this package read on from the path that they are about.
var (
	errPrivate = errors.New("is inside .git or is a .env file, which no model is shown")
	errLink    = errors.New("is a symbolic link or is behind one; name the file itself")
)

// glob returns the files that match, in order. There is at least one, and [Folder.admit] accepts each.
func (f *Folder) glob(pattern string) ([]string, error) {
	if err := f.checkInside(pattern); err != nil {
		return nil, err
	}
	if pattern = path.Clean(pattern); !doublestar.ValidatePattern(pattern) {
		return nil, errors.New(`is a malformed glob; close its [ or {, or put \ before it`)
	}
	match, omitted := f.matchOnDisk, "hidden"
	if f.stored != nil {
		match, omitted = f.matchStored, "ignored"
	}
	names, err := match(pattern)
	if err != nil {
		return nil, fmt.Errorf("cannot be searched for: %w", err)
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return f.admit(name) != nil }); len(names) == 0 {
		return nil, fmt.Errorf("matches no file in %s; ** crosses folders, and links and %s files are left out", f, omitted)
	}
	if i := slices.IndexFunc(names, func(name string) bool { return !utf8.ValidString(name) }); i >= 0 {
		return nil, fmt.Errorf("matches %q, whose name is not UTF-8; rename it", names[i])
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (f *Folder) matchOnDisk(pattern string) ([]string, error) {
	root, err := os.OpenRoot(f.Path("."))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return doublestar.Glob(root.FS(), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithNoHidden())
}

func (f *Folder) matchStored(pattern string) (names []string, err error) {
	stored, err := f.stored()
	prefix, _ := change.Prefix(pattern)
	for i, _ := slices.BinarySearch(stored, prefix); i < len(stored) && strings.HasPrefix(stored[i], prefix); i++ {
		if doublestar.MatchUnvalidated(pattern, stored[i]) {
			names = append(names, stored[i])
		}
	}
	return names, err
}

func (f *Folder) checkInside(name string) error {
	if !filepath.IsLocal(name) || slices.Contains(strings.Split(name, "/"), "..") {
		return fmt.Errorf(`leaves %s; use a relative path without ".."`, f)
	}
	return nil
}

// admit accepts a clean name if it is a regular file that is not private, is reached through no link,
// and is stored with the workspace if there is one.
func (f *Folder) admit(name string) error {
	if err := f.checkInside(name); err != nil {
		return err
	}
	if tree.IsPrivate(name) {
		return errPrivate
	}
	info, err := os.Stat(f.Path(name))
	if err != nil {
		return fmt.Errorf("cannot be read in %s: %w", f, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return errors.New("is not a regular file; for the files of a folder, add /**")
	}
	if target, err := f.target(name); err != nil || !strings.EqualFold(target, name) { // Windows corrects the case.
		return errLink
	}
	if f.stored == nil {
		return nil
	}
	stored, err := f.stored()
	if _, found := slices.BinarySearch(stored, name); err == nil && !found {
		return errors.New("is ignored by Git, so it is no part of the workspace")
	}
	return err
}
