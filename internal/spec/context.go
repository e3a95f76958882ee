package spec

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/redraft/redraft/internal/charset"
)

var (
	errOutside  = errors.New("leaves the task file's folder; use a relative path to a file under it")
	errTooLarge = errors.New("is larger than " + SizeLimit + ", the limit for a task")
)

// ReadContext returns the text of one context file, as UTF-8. With dir set, path is relative to
// it and cannot leave it, not even through a symbolic link: a task file may be a stranger's, and
// what it names is sent to a model. With dir empty, path is an ordinary path.
//
// The error is a [*FieldError] that names path as written.
func ReadContext(dir, path string) (text string, err error) {
	err = ReadInside(dir, path, func(r io.Reader) (err error) {
		text, err = ReadText(r)
		return err
	})
	if err != nil {
		return "", &FieldError{Field: "context_files", Message: fmt.Sprintf("%.300q %v", path, err)}
	}
	return text, nil
}

// ReadInside hands read a regular file, whose path is confined as for [ReadContext]. The error reads on from the path.
func ReadInside(dir, path string, read func(io.Reader) error) error {
	err := readInside(dir, path, read)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot be read: %w", pathErr.Err)
	}
	return err
}

func readInside(dir, path string, read func(io.Reader) error) error {
	stat, open := os.Stat, os.Open
	if dir != "" {
		if !filepath.IsLocal(path) {
			return errOutside
		}
		root, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		defer root.Close()
		stat, open = root.Stat, root.Open
	}

	// Check the type first, because opening a named pipe blocks until something writes to it.
	info, err := stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("is not a regular file; for the files of a folder, add /**")
	}
	file, err := open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file)
}

// ReadText returns at most [MaxTaskBytes] of text as UTF-8. The error reads on from the name of r.
func ReadText(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxTaskBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > MaxTaskBytes {
		return "", errTooLarge
	}
	text, err := charset.Decode(data)
	if len(text) > MaxTaskBytes {
		return "", errTooLarge
	}
	return text, err
}
