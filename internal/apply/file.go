package apply

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/redraft/redraft/internal/atomicfile"
	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/tree"
)

// The errors in this file are worded to follow a path.
var errChanged = errors.New("keeps being saved by another program")

// tempName is the same for every write, so that the next apply finds what a killed one left.
const tempName = ".redraft-apply.tmp"

// stat returns nil for a file that does not exist, and an error for a path that may not be written.
func (f *Folder) stat(name string) (info fs.FileInfo, err error) {
	switch {
	case !fs.ValidPath(name) || !filepath.IsLocal(name) || strings.Contains(name, `\`):
		return nil, errors.New("is not a path inside the folder")
	case tree.IsPrivate(name):
		return nil, errors.New("is inside .git or is a .env file")
	case tree.IsStoreFile(name):
		return nil, errors.New("is a file of Redraft's store")
	case f.root == nil:
		return nil, nil
	}
	part := ""
	for element := range strings.SplitSeq(name, "/") {
		part = path.Join(part, element)
		switch info, err = f.root.Lstat(part); {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case err != nil:
			return nil, fmt.Errorf("cannot be read: %w", err)
		case part != name && !info.IsDir():
			return nil, fmt.Errorf("is under %q, which is a file or a link", part)
		}
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("is a link, a folder or a special file")
	}
	return info, nil
}

// read returns nil for a file that does not exist.
func (f *Folder) read(name string) (*string, error) {
	if info, err := f.stat(name); info == nil {
		return nil, err
	}
	data, err := f.root.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	content := string(data)
	if !change.IsText(content) {
		return nil, errors.New("is not UTF-8 text")
	}
	return &content, nil
}

// expect returns [errChanged] unless the file holds this content, or is absent for nil.
func (f *Folder) expect(name string, content *string) error {
	now, err := f.read(name)
	if err == nil && ((now == nil) != (content == nil) || now != nil && *now != *content) {
		return errChanged
	}
	return err
}

// replace puts content in a file in one step and keeps its mode, provided that it still holds before.
func (f *Folder) replace(name string, before *string, content string) error {
	if _, err := f.stat(name); err != nil {
		return err
	}
	var changed error
	commit := func(temp string) error {
		if changed = f.expect(name, before); changed != nil {
			return changed
		}
		return f.root.Rename(temp, name)
	}
	err := atomicfile.Write(f.root, name, atomicfile.Options{TempName: tempName, Sync: true, Commit: commit}, atomicfile.Text(content))
	if err != nil && changed == nil {
		return fmt.Errorf("cannot be written: %w", err)
	}
	return err
}

// restore undoes a write to a file, if it happened. A person's later edits are kept. If they overlap the write, the file
// is left as it is.
func (f *Folder) restore(file change.File) error {
	now, err := f.read(file.Path)
	if err != nil {
		return nil // It has become something that no apply wrote.
	}
	_ = f.root.Remove(path.Join(path.Dir(file.Path), tempName)) // Most often there is none.
	switch {
	case now == nil:
	case file.Before != nil:
		if restored, clean := change.Merge(file.After, *now, *file.Before); clean && restored != *now {
			err = f.replace(file.Path, now, restored)
		}
	case *now == file.After:
		err = f.root.Remove(file.Path)
	}
	if err != nil {
		return fmt.Errorf("cannot take back an unfinished apply: %s: %w; mend that, and apply again", file.Path, err)
	}
	return nil
}
