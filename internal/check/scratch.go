package check

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// A scratch is the private temporary folder of one check.
type scratch string

// files is the folder with the request's files.
func (s scratch) files() string { return filepath.Join(string(s), "check") }

// newScratch writes the request's own files, without its project.
func newScratch(request Request) (scratch, error) {
	folder, err := os.MkdirTemp("", "redraft-check-")
	if err != nil {
		return "", noRoom(err)
	}
	s := scratch(folder)
	if err := s.fill(request); err != nil {
		s.remove()
		return "", err
	}
	return s, nil
}

func (s scratch) fill(request Request) error {
	if err := os.Mkdir(s.files(), 0o755); err != nil {
		return noRoom(err)
	}
	for name, content := range request.Files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("%w: the file name %q leaves its folder", errBadRequest, name)
		}
		name = filepath.ToSlash(filepath.Clean(name))
		if err := checkPlace(request.tree(), name); err != nil {
			return err
		}
		path := filepath.Join(s.files(), name)
		err := writeFile(path, content)
		if entry, found := request.tree().Find(name); err == nil && found && !entry.IsLink() {
			err = os.Chmod(path, permissions(entry))
		}
		if err != nil {
			return writeError(name, err)
		}
	}
	return nil
}

// writeError tells a name that cannot be written from a disk that is full.
func writeError(name string, err error) error {
	if isBadName(err) {
		return fmt.Errorf("%w: the file name %q is not valid, or clashes with another", errBadRequest, name)
	}
	return noRoom(err)
}

// writeFile makes a script executable, so that a check can be ./test.sh.
func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	return os.WriteFile(path, []byte(content), mode)
}

func isBadName(err error) bool {
	for _, cause := range []error{fs.ErrExist, syscall.ENOTDIR, syscall.EISDIR, syscall.ENAMETOOLONG, errInvalidName} {
		if errors.Is(err, cause) {
			return true
		}
	}
	return errors.Is(err, syscall.EINVAL)
}

func noRoom(err error) error {
	return setupError{fmt.Errorf("%w; make room there, or set TMPDIR or XDG_CACHE_HOME to another folder", err)}
}

// remove also clears folders that a check has made read-only, as Go does with its module cache.
// What still stays is left to the system's own cleaning.
func (s scratch) remove() {
	if os.RemoveAll(string(s)) == nil {
		return
	}
	_ = filepath.WalkDir(string(s), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(string(s))
}
