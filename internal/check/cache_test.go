//go:build unix

package check

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// countReads counts how often a project is fetched from its store.
func countReads(project *Project) *atomic.Int32 {
	reads, blobs := new(atomic.Int32), project.Blobs
	project.Blobs = func(ctx context.Context, hashes []string, each func(string, []byte) error) error {
		reads.Add(1)
		return blobs(ctx, hashes, each)
	}
	return reads
}

func TestProjectIsUnpackedOnce(t *testing.T) {
	config, project := Config{Sandbox: "none", CacheDir: t.TempDir()}, newProject(map[string]string{"a": "whole", "link": "-> a"})
	reads := countReads(project)
	// Each Runner stands for a process.
	expect := func(when string, want int32) {
		var checks sync.WaitGroup
		for range 4 {
			checks.Go(func() {
				if got, err := New(config).Run(t.Context(), Request{Command: "cat link", Project: project}); err != nil || got.Output != "whole" {
					t.Errorf("%s: got %+v, %v", when, got, err)
				}
			})
		}
		if checks.Wait(); reads.Load() != want {
			t.Fatalf("%s: the store was read %d times, want %d", when, reads.Load(), want)
		}
	}
	expect("at first", 1)
	entry := matchOne(t, filepath.Join(config.CacheDir, "projects", "entries", "*"))
	if info, err := os.Stat(entry); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the entry is not private: %v, %v", info, err)
	}
	must(t, os.Truncate(filepath.Join(entry, "files", "a"), 0))
	expect("after a power cut", 2)
	must(t, os.Remove(filepath.Join(entry, readyMark)))
	expect("after a kill", 3)
	config.CacheDir = os.DevNull
	expect("with no place for a cache", 7)
}

func TestCacheIsBounded(t *testing.T) {
	cache := newProjectCache(t.TempDir())
	add := func(key string, idle time.Duration) *cacheEntry {
		entry, err := cache.acquire(t.Context(), key)
		must(t, err)
		must(t, os.Chtimes(entry.folder, time.Time{}, time.Now().Add(-idle)))
		return entry
	}
	used, stale := add("used", 2*maxCacheIdle), add("stale", 2*maxCacheIdle)
	defer used.release()
	stale.release()
	if cache.trim(); !used.has(".") || stale.has(".") {
		t.Errorf("kept the entry in use: %t, and the idle one: %t", used.has("."), stale.has("."))
	}
	var entries []*cacheEntry
	for i := range maxCacheEntries + 1 {
		entries = append(entries, add(strconv.Itoa(i), time.Duration(i)*time.Minute))
		entries[i].release()
	}
	cache.trim()
	for i, entry := range entries {
		if entry.has(".") != (i < maxCacheEntries) {
			t.Errorf("kept entry %d: %t", i, entry.has("."))
		}
	}
}

func matchOne(t testing.TB, pattern string) string {
	t.Helper()
	found, _ := filepath.Glob(pattern)
	if len(found) != 1 {
		t.Fatalf("%s matches %v", pattern, found)
	}
	return found[0]
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
