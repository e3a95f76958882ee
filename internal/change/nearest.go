package change

import (
	"fmt"
	"strings"
	"unicode"
)

// maxShown is the most lines of an edit or a file that a flaw quotes.
const maxShown = 12

func (b *buffer) errNoPlace(search []string) error {
	at := b.nearest(search[:min(len(search), maxShown)])
	// A long edit is shown from just above the first line that differs.
	same := 0
	for same < len(search)-1 && at+same < len(b.lines)-1 && strings.TrimSpace(search[same]) == strings.TrimSpace(b.lines[at+same]) {
		same++
	}
	if same >= maxShown-2 {
		search, at = search[same-2:], at+same-2
	}
	from := max(0, at-1)
	return fmt.Errorf("an edit of %s fits no place, so none of your changes were made. It looks for:\n%s\nThe nearest lines, from line %d, are:\n%s\nCopy whole lines exactly as the file has them",
		b.path, quote(search), from+1, quote(b.lines[from:min(len(b.lines), at+len(search)+1)]))
}

func (b *buffer) errSeveralPlaces(search []string, places []place) error {
	around := func(at place) string {
		return quote(b.lines[max(0, at.line-2):min(len(b.lines), at.line+len(search)+2)])
	}
	return fmt.Errorf("an edit of %s fits %d places, so none of your changes were made. It looks for:\n%s\nOne is at line %d:\n%s\nAnother is at line %d:\n%s\nQuote enough lines to fit only one",
		b.path, len(places), quote(search), places[0].line+1, around(places[0]), places[1].line+1, around(places[1]))
}

// nearest returns the line from which the file shares most words with search, line by line.
func (b *buffer) nearest(search []string) int {
	notWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	linesWith := map[string]uint{} // Bit n is set if search[n] has the word.
	for n, line := range search {
		for word := range strings.FieldsFuncSeq(line, notWord) {
			linesWith[word] |= 1 << n
		}
	}
	scores, best := make([]int, len(b.lines)), 0
	for i, line := range b.lines {
		for word := range strings.FieldsFuncSeq(line, notWord) {
			for n, bits := 0, linesWith[word]; bits != 0 && n <= i; n, bits = n+1, bits>>1 {
				if scores[i-n] += int(bits&1) * len(word); scores[i-n] > scores[best] {
					best = i - n
				}
			}
		}
	}
	return best
}

func quote(lines []string) string {
	shown := withoutEnds(lines[:min(len(lines), maxShown)])
	for i, line := range shown {
		shown[i] = clip(line)
	}
	return "```\n" + strings.Join(shown, "\n") + "\n```"
}
