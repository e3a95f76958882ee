// Package change is what a draft does to a project's files: it reads that from a reply, shows it as a diff,
// and merges it with other changes. It does no I/O.
package change

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// A File is a change to one file. It holds both contents, so it can be shown and merged with no project at hand.
type File struct {
	// Path is relative, with slashes.
	Path string `json:"path"`
	// Before is nil for a new file.
	Before *string `json:"before"`
	After  string  `json:"after"`
}

// A Set is the files that one draft changes, in order of path. Its JSON is stored.
type Set []File

// Between returns the files of after that differ from those of before.
func Between(before, after map[string]string) Set {
	set := Set{}
	for _, path := range slices.Sorted(maps.Keys(after)) {
		switch old, existed := before[path]; {
		case !existed:
			set = append(set, File{Path: path, After: after[path]})
		case old != after[path]:
			set = append(set, File{Path: path, Before: &old, After: after[path]})
		}
	}
	return set
}

// Files maps each path to its new content.
func (s Set) Files() map[string]string {
	files := make(map[string]string, len(s))
	for _, file := range s {
		files[file.Path] = file.After
	}
	return files
}

// Encode returns the stored form.
func (s Set) Encode() string {
	encoded, _ := json.Marshal(s) // Strings always marshal.
	return string(encoded)
}

// Decode reverses [Set.Encode]. The empty text is no change.
func Decode(text string) (set Set, err error) {
	if text != "" {
		err = json.Unmarshal([]byte(text), &set)
	}
	return set, err
}

// IsText reports whether a file's content can be shown to a model and stored without loss.
func IsText(content string) bool {
	return utf8.ValidString(content) && !strings.ContainsRune(content, 0)
}
