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

func newScratch(files map[string]string) (scratch, error) {
	folder, err := os.MkdirTemp("", "redraft-check-")
	if err != nil {
		return "", noRoom(err)
	}
	s := scratch(folder)
	if err := s.fill(files); err != nil {
		s.remove()
		return "", err
	}
	return s, nil
}

func (s scratch) fill(files map[string]string) error {
	if err := os.Mkdir(s.files(), 0o755); err != nil {
		return noRoom(err)
	}
	for name, content := range files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("%w: the file name %q leaves its folder", errBadRequest, name)
		}
		if err := writeFile(filepath.Join(s.files(), name), content); isBadName(err) {
			return fmt.Errorf("%w: the file name %q is not valid, or clashes with another", errBadRequest, name)
		} else if err != nil {
			return noRoom(err)
		}
	}
	return nil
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
	return setupError{fmt.Errorf("%w; make room in the temporary folder, or set TMPDIR to another", err)}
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
