package check

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/redraft/redraft/internal/tree"
)

const (
	maxCacheEntries = 16
	maxCacheIdle    = 24 * time.Hour
	lockPoll        = 20 * time.Millisecond
	// readyMark is made after all else in an entry and removed before it, so a kill leaves no half of one in use.
	readyMark = "ready"
)

// A projectCache is a folder of unpacked trees and their build caches, which all processes of one user share.
// It drops what has been idle for maxCacheIdle, and all but the last maxCacheEntries, unless they are in use.
// The empty projectCache keeps nothing.
type projectCache string

func newProjectCache(cacheDir string) projectCache {
	folder, err := filepath.Abs(filepath.Join(cacheDir, "projects"))
	if cacheDir == "" || err != nil {
		return ""
	}
	return projectCache(folder)
}

// A cacheEntry is a folder that stays until it is released.
type cacheEntry struct {
	folder string
	inUse  *flock.Flock
	cache  projectCache
}

// acquire returns the entry for a key, which is empty if it is new.
func (c projectCache) acquire(ctx context.Context, key string) (*cacheEntry, error) {
	if c == "" {
		return nil, errors.New("there is no cache folder")
	}
	if err := os.MkdirAll(filepath.Join(string(c), "locks"), 0o700); err != nil {
		return nil, err
	}
	name := tree.Hash([]byte(key))[:32]
	entry := &cacheEntry{folder: filepath.Join(c.entries(), name), inUse: c.lock("use", name), cache: c}
	if _, err := entry.inUse.TryRLockContext(ctx, lockPoll); err != nil {
		return nil, err
	}
	now := time.Now()
	if err := errors.Join(os.MkdirAll(entry.folder, 0o700), os.Chtimes(entry.folder, now, now)); err != nil {
		entry.release()
		return nil, err
	}
	return entry, nil
}

func (c projectCache) entries() string { return filepath.Join(string(c), "entries") }

// lock returns one of 256 locks for each purpose. They are never removed, since two processes could then
// hold different files of one name.
func (c projectCache) lock(purpose, name string) *flock.Flock {
	return flock.New(filepath.Join(string(c), "locks", purpose+"-"+name[:min(2, len(name))]))
}

func (e *cacheEntry) release() { _ = e.inUse.Close() }

func (e *cacheEntry) path(name string) string { return filepath.Join(e.folder, name) }

func (e *cacheEntry) has(name string) bool {
	_, err := os.Lstat(e.path(name))
	return err == nil
}

// write calls fill while no other process or goroutine writes the entry.
func (e *cacheEntry) write(ctx context.Context, fill func() error) error {
	writing := e.cache.lock("write", filepath.Base(e.folder))
	if _, err := writing.TryLockContext(ctx, lockPoll); err != nil {
		return err
	}
	defer writing.Close()
	e.cache.trim()
	return fill()
}

// trim enforces the cache's bounds. What cannot be removed is tried again the next time.
func (c projectCache) trim() {
	if c == "" {
		return
	}
	listed, _ := os.ReadDir(c.entries())
	var entries []os.FileInfo
	for _, entry := range listed {
		if info, err := entry.Info(); err == nil {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, entry := range entries {
		if i >= maxCacheEntries || time.Since(entry.ModTime()) > maxCacheIdle {
			c.evict(entry.Name())
		}
	}
}

func (c projectCache) evict(name string) {
	inUse, folder := c.lock("use", name), filepath.Join(c.entries(), name)
	if free, _ := inUse.TryLock(); !free {
		return
	}
	defer inUse.Close()
	if os.RemoveAll(filepath.Join(folder, readyMark)) == nil {
		_ = os.RemoveAll(folder)
	}
}
