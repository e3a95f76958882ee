package change

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/redraft/redraft/internal/tree"
)

// A List is the files that a worker may write, as names and globs. A backslash makes the next character literal.
type List []string

const special = `*?[]{}\`

// Escape returns the entry of a List that stands for exactly this text.
func Escape(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if strings.ContainsRune(special, r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// Prefix returns what all paths that match an entry begin with, and whether that is the entry's only match.
func Prefix(entry string) (prefix string, whole bool) {
	var literal strings.Builder
	escaped := false
	for _, r := range entry {
		switch {
		case !escaped && r == '\\':
			escaped = true
			continue
		case !escaped && strings.ContainsRune("*?[{", r):
			return literal.String(), false
		}
		literal.WriteRune(r)
		escaped = false
	}
	return literal.String(), true
}

// Allows reports whether the list has the path. An entry such as app/[id].tsx also stands for itself.
func (l List) Allows(path string) bool {
	return slices.ContainsFunc(l, func(entry string) bool {
		matched, _ := doublestar.Match(entry, path) // A malformed glob matches only itself.
		return matched || entry == path
	})
}

// Names returns the entries that are no globs.
func (l List) Names() []string {
	var names []string
	for _, entry := range l {
		if name, whole := Prefix(entry); whole {
			names = append(names, name)
		}
	}
	return names
}

// In returns the regular files of a tree that the list allows.
func (l List) In(t *tree.Tree) []tree.Entry {
	var entries []tree.Entry
	for i, entry := range l {
		prefix, _ := Prefix(entry)
		for _, file := range t.Under(strings.TrimSuffix(prefix, "/")) {
			if !file.IsLink() && l[i:i+1].Allows(file.Path) && !l[:i].Allows(file.Path) {
				entries = append(entries, file)
			}
		}
	}
	return entries
}
