// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
)

// Options are for [Write].
type Options struct {
	// TempName names the temporary file, so that a later write replaces what a killed one left. By default it is random.
	TempName string
	// Sync has the content reach the disk before it takes the file's place.
	Sync bool
	// Commit moves the finished temporary file to its place. By default that is a rename.
	Commit func(temp string) error
}

// Write has fill write a temporary file beside name, and then puts that in name's place. It makes missing
// folders, keeps the permissions of a file that is there, and replaces a symbolic link instead of following it.
func Write(root *os.Root, name string, options Options, fill func(io.Writer) error) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	temp := filepath.Join(filepath.Dir(name), cmp.Or(options.TempName, ".redraft-"+rand.Text()))
	_ = root.Remove(temp)                    // If one is there and stays, create fails.
	defer func() { _ = root.Remove(temp) }() // It is gone already after a rename.
	file, err := create(root, temp, name)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil && options.Sync {
		err = file.Sync()
	}
	if err := cmp.Or(err, file.Close()); err != nil {
		return err
	}
	if options.Commit != nil {
		return options.Commit(temp)
	}
	return root.Rename(temp, name)
}

// create makes a file that is never open to more users than the one that it will replace.
func create(root *os.Root, temp, replaces string) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	old, err := root.Lstat(replaces)
	if err != nil || !old.Mode().IsRegular() {
		return root.OpenFile(temp, flags, 0o666)
	}
	file, err := root.OpenFile(temp, flags, 0o600)
	if err != nil {
		return nil, err
	}
	if err := file.Chmod(old.Mode().Perm()); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// Text returns a fill for [Write] that writes content.
func Text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}
