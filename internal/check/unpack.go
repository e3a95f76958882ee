package check

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/redraft/redraft/internal/tree"
)

// A ReadError says that a project's contents could not be fetched. The sandbox is not at fault.
type ReadError struct{ Cause error }

func (e ReadError) Error() string { return "reading the project for a check: " + e.Cause.Error() }
func (e ReadError) Unwrap() error { return e.Cause }

// unpack writes entries into folder. Links are made last, so that no file is written through one.
func unpack(ctx context.Context, folder string, entries []tree.Entry, blobs tree.Blobs) error {
	if len(entries) == 0 {
		return nil
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return noRoom(err)
	}
	defer root.Close()
	wanted, made := map[string][]tree.Entry{}, map[string]bool{}
	for _, entry := range entries {
		wanted[entry.Hash] = append(wanted[entry.Hash], entry)
		if parent := path.Dir(entry.Path); !made[parent] {
			if err := root.MkdirAll(parent, 0o755); err != nil {
				return writeError(entry.Path, err)
			}
			made[parent] = true
		}
	}
	links := map[string]string{}
	var failure error
	err = blobs(ctx, slices.Collect(maps.Keys(wanted)), func(hash string, content []byte) error {
		for _, entry := range wanted[hash] {
			if entry.IsLink() {
				links[entry.Path] = string(content)
			} else if err := root.WriteFile(entry.Path, content, permissions(entry)); err != nil {
				failure = writeError(entry.Path, err)
				return failure
			}
		}
		delete(wanted, hash)
		return ctx.Err()
	})
	switch {
	case failure != nil:
		return failure
	case err != nil:
		return ReadError{err}
	case len(wanted) > 0:
		return ReadError{fmt.Errorf("the store lacks %d of its files", len(wanted))}
	}
	for name, target := range links {
		if err := root.Symlink(target, name); err != nil {
			return writeError(name, err)
		}
	}
	return nil
}

// permissions are those of the entry. Its owner can always read it, or it could not be copied.
func permissions(entry tree.Entry) fs.FileMode { return entry.Mode.Perm() | 0o400 }

// checkPlace refuses a file that would lie under a file or link of the project, or replace one of its folders.
func checkPlace(project *tree.Tree, name string) error {
	clashes := len(project.Under(name+"/")) > 0
	for folder := path.Dir(name); folder != "." && !clashes; folder = path.Dir(folder) {
		_, clashes = project.Find(folder)
	}
	if clashes {
		return fmt.Errorf("%w: the file name %q clashes with a folder, file or link of the project", errBadRequest, name)
	}
	return nil
}
