package spec

import (
	"strings"

	"github.com/redraft/redraft/internal/textutil"
)

// Nearest returns the known name that word most likely means, or "" if none is close.
func Nearest(word string, known []string) string {
	const longest = 100 // Bounds the quadratic comparison.
	if len(word) > longest {
		return ""
	}
	word = strings.ToLower(word)
	nearest, least := "", longest
	for _, name := range known {
		if len(name) > longest {
			continue
		}
		lower := strings.ToLower(name)
		cost := textutil.Distance(word, lower)
		near := cost <= max(1, len(word)/3)
		if !near && sharesPart(word, lower) {
			cost, near = longest/2+cost/4, true // Ranks below any misspelling of a whole name.
		}
		if near && cost < least {
			nearest, least = name, cost
		}
	}
	return nearest
}

// sharesPart reports whether one holds the other, or word is nearly one of the words of name, as
// "criteria" is for "review_criteria".
func sharesPart(word, name string) bool {
	if min(len(word), len(name)) < 4 {
		return false
	}
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' || r == ' ' }) {
		if textutil.Distance(word, part) <= 1 {
			return true
		}
	}
	return strings.Contains(name, word) || strings.Contains(word, name)
}
