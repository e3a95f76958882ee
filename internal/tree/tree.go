// Package tree describes a project as it was at one moment: a list of paths, modes and content hashes.
//
// The contents are blobs, which are stored once and named by their hash.
package tree

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"sort"
	"strings"
)

// A Tree never changes once it is made. The nil Tree is an empty project.
type Tree struct {
	// ID is equal for equal trees.
	ID string
	// Entries are in order of path.
	Entries []Entry
}

// An Entry is a regular file or a symbolic link, whose blob is then its target.
type Entry struct {
	// Path is relative, with slashes.
	Path string      `json:"path"`
	Mode fs.FileMode `json:"mode"`
	Size int64       `json:"size"`
	// Hash is the SHA-256 of the blob, in hex.
	Hash string `json:"hash"`
}

// IsLink reports whether the entry is a symbolic link.
func (e Entry) IsLink() bool { return e.Mode&fs.ModeSymlink != 0 }

// Blobs calls each with the content for each of the hashes, in any order and in bounded memory.
type Blobs func(ctx context.Context, hashes []string, each func(hash string, content []byte) error) error

// Read returns the content of some files by path.
func (b Blobs) Read(ctx context.Context, entries []Entry) (map[string]string, error) {
	files, paths := map[string]string{}, map[string][]string{}
	if len(entries) == 0 {
		return files, nil
	}
	for _, entry := range entries {
		paths[entry.Hash] = append(paths[entry.Hash], entry.Path)
	}
	return files, b(ctx, slices.Collect(maps.Keys(paths)), func(hash string, content []byte) error {
		for _, path := range paths[hash] {
			files[path] = string(content)
		}
		return nil
	})
}

// Find returns the entry with this path.
func (t *Tree) Find(path string) (Entry, bool) {
	if i, found := t.search(path); found {
		return t.Entries[i], true
	}
	return Entry{}, false
}

// Under returns the entries whose paths begin with prefix.
func (t *Tree) Under(prefix string) []Entry {
	if t == nil {
		return nil
	}
	first, _ := t.search(prefix)
	rest := t.Entries[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].Path, prefix) })]
}

func (t *Tree) search(path string) (int, bool) {
	if t == nil {
		return 0, false
	}
	return slices.BinarySearchFunc(t.Entries, path, func(e Entry, path string) int { return strings.Compare(e.Path, path) })
}
