// Package liveness proves that a process on this host has died.
//
// Each process locks a file of its own in a shared folder. The operating system ends the lock with the
// process and at no other time, so a process that is frozen, slow or in another container keeps it. No pid
// is involved, and children do not inherit the lock. A file that is missing or unreadable proves nothing.
package liveness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/uuid"
)

const (
	suffix = ".lock"
	// A new file is lost only to a process that looks at it just before it is locked.
	maxTries = 5
)

// A Lock shows that this process is alive.
type Lock struct {
	// ID is never used again.
	ID   string
	dir  string
	file *flock.Flock
}

// Hold locks a new file in dir, which it makes if needed.
func Hold(dir string) (*Lock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	for range maxTries {
		l := &Lock{ID: uuid.NewString(), dir: dir}
		l.file = flock.New(l.path(l.ID))
		locked, err := l.file.TryLock()
		if locked && l.isSeenHeld() {
			return l, nil
		}
		if l.Release(); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("a file lock in %s does not keep others out", dir)
}

// isSeenHeld reports whether others will find this lock held. They will not if its file was removed before
// it was locked, or if the file system ignores locks.
func (l *Lock) isSeenHeld() bool {
	probe := l.probe(l.ID)
	defer probe.Close()
	free, err := probe.TryRLock()
	return !free && err == nil
}

// Release ends the lock and removes its file.
func (l *Lock) Release() { remove(l.file) }

// Reap calls cleanUp with the id of each process that has died. Once that succeeds the process's file is
// removed. Several processes may clean up after the same one at once.
func (l *Lock) Reap(cleanUp func(id string) error) error {
	entries, err := os.ReadDir(l.dir)
	for _, entry := range entries {
		if id, isLock := strings.CutSuffix(entry.Name(), suffix); isLock && id != l.ID && uuid.Validate(id) == nil {
			err = errors.Join(err, l.reap(id, cleanUp))
		}
	}
	return err
}

// reap keeps its lock until cleanUp returns. So a process that had made the file and not yet locked it
// cannot start work under that id meanwhile.
func (l *Lock) reap(id string, cleanUp func(id string) error) error {
	probe := l.probe(id)
	defer probe.Close()
	if free, _ := probe.TryRLock(); !free {
		return nil
	}
	if err := cleanUp(id); err != nil {
		return err
	}
	remove(probe)
	return nil
}

// probe never makes the file, which would then pass for a dead process's.
func (l *Lock) probe(id string) *flock.Flock {
	return flock.New(l.path(id), flock.SetFlag(os.O_RDONLY))
}

func (l *Lock) path(id string) string { return filepath.Join(l.dir, id+suffix) }

// remove closes the file first, as Windows requires. One that stays is reaped later.
func remove(file *flock.Flock) {
	file.Close()
	os.Remove(file.Path())
}
