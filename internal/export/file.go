package export

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/redraft/redraft/internal/atomicfile"
)

var errOtherContent = errors.New("the file has other content")

// writeFile puts content at name in one step. It replaces a symbolic link instead of following it.
func writeFile(root *os.Root, name, content string, force bool) error {
	old, err := inspect(root, name)
	switch {
	case err != nil:
		return err
	case old != nil && holds(root, name, content):
		return nil
	case old != nil && !force:
		return errOtherContent
	}
	var options atomicfile.Options
	if !force {
		options.Commit = func(temp string) error { return placeNew(root, temp, name, content) }
	}
	return atomicfile.Write(root, name, options, atomicfile.Text(content))
}

// placeNew uses a link, which unlike a rename does not overwrite a file that has appeared meanwhile.
func placeNew(root *os.Root, temp, name, content string) error {
	switch err := root.Link(temp, name); {
	case err == nil:
		return nil
	case !errors.Is(err, fs.ErrExist):
		return root.Rename(temp, name) // The file system has no hard links.
	case holds(root, name, content):
		return nil
	}
	return errOtherContent
}

// inspect returns what is at name, or nil. It fails where no file could be put, even by force.
func inspect(root *os.Root, name string) (fs.FileInfo, error) {
	info, err := root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("is a folder")
	}
	return info, nil
}

// holds reads only a regular file of the right size: a named pipe would block.
func holds(root *os.Root, name, content string) bool {
	info, err := root.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(content)) {
		return false
	}
	data, err := root.ReadFile(name)
	return err == nil && string(data) == content
}

// canWrite creates a trial file in folder or, if that does not exist yet, in its nearest ancestor.
func canWrite(folder string) error {
	for {
		if _, err := os.Lstat(folder); !errors.Is(err, fs.ErrNotExist) || folder == filepath.Dir(folder) {
			break
		}
		folder = filepath.Dir(folder)
	}
	trial, err := os.CreateTemp(folder, ".redraft-")
	if err != nil {
		return withoutPath(err)
	}
	trial.Close()
	return os.Remove(trial.Name())
}

// withoutPath drops the system call and the name of a temporary file, which mean nothing to users.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
