package apply

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/redraft/redraft/internal/loop"
)

// A Folder is where changes go. Nothing outside it is read or written.
type Folder struct {
	// Dir is absolute, and has no links in it if it exists.
	Dir string

	root *os.Root     // Nil if the folder does not exist.
	lock *flock.Flock // Nil in a dry run.
}

// OpenReadOnly opens a folder for a dry run. One that does not exist is empty.
func OpenReadOnly(dir string) (*Folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return &Folder{Dir: dir}, nil
	} else if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(resolved)
	return &Folder{Dir: resolved, root: root}, err
}

// Lock opens a folder for writing, and makes it if need be. While another apply holds the folder it waits,
// and calls waiting first. A process that dies lets go of the lock.
func Lock(ctx context.Context, dir string, waiting func()) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f, err := OpenReadOnly(dir)
	if err != nil {
		return nil, err
	}
	f.lock = flock.New(f.Dir, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" { // It cannot lock a folder.
		f.lock = flock.New(filepath.Join(os.TempDir(), "redraft-"+loop.Digest(f.Dir)+".lock"))
	}
	locked, err := f.lock.TryLock()
	if err == nil && !locked {
		waiting()
		_, err = f.lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("cannot lock %s: %w", f.Dir, err)
	}
	return f, nil
}

func (f *Folder) readOnly() bool { return f.lock == nil }

// Close lets go of the folder.
func (f *Folder) Close() {
	if f.root != nil {
		f.root.Close()
	}
	if f.lock != nil {
		f.lock.Close()
	}
}
