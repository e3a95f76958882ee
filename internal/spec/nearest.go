package spec

import "strings"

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
		cost := Distance(word, lower)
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
		if Distance(word, part) <= 1 {
			return true
		}
	}
	return strings.Contains(name, word) || strings.Contains(word, name)
}

// Distance counts the insertions, deletions, changes and swaps of neighbours that turn one word into
// another.
func Distance(from, to string) int {
	a, b := []rune(from), []rune(to)
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			change := last[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
