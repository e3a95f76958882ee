package change

import (
	"fmt"
	"slices"
	"strings"
)

// maxComparisons bounds the search for the places of one reply's edits to about a second.
const maxComparisons = 30_000_000

// The signs of a step are those of a unified diff.
const (
	keep   = ' '
	remove = '-'
	add    = '+'
)

// A step is one line of an edit, without its line end.
type step struct {
	sign byte
	text string
}

// An edit is a SEARCH/REPLACE pair or a hunk of a diff.
type edit struct {
	steps []step
	// line is where a hunk says that it starts, counted from one, or zero.
	line int
}

func editBetween(old, lines []string) edit {
	e := edit{steps: make([]step, 0, max(len(old), len(lines)))}
	push := func(sign byte, lines []string) {
		for _, line := range lines {
			e.steps = append(e.steps, step{sign, line})
		}
	}
	at := 0
	for _, d := range compare(old, lines) {
		push(keep, old[at:d.Start])
		push(remove, old[d.Start:d.End])
		push(add, lines[d.ReplStart:d.ReplEnd])
		at = d.End
	}
	push(keep, old[at:])
	return e
}

// search returns the lines that the edit expects in the file.
func (e edit) search() []string {
	var lines []string
	for _, s := range e.steps {
		if s.sign != add {
			lines = append(lines, strings.TrimPrefix(s.text, byteOrderMark))
		}
	}
	return lines
}

// A place is where an edit fits, once its lines lose the indentation extra and gain missing.
type place struct {
	line           int
	extra, missing string
}

func (p place) reindent(line string) string {
	if isBlank(line) {
		return line
	}
	return p.missing + strings.TrimPrefix(line, p.extra)
}

// apply makes an edit at the one place where it fits. A hunk's line number only chooses among several.
func (b *buffer) apply(e edit) error {
	search := e.search()
	if !slices.ContainsFunc(search, func(line string) bool { return !isBlank(line) }) {
		if slices.ContainsFunc(b.lines, func(line string) bool { return !isBlank(line) }) {
			return fmt.Errorf("an edit of %s quotes none of its lines, so it has no place. Quote the lines next to the change", b.path)
		}
		b.lines, e.steps = nil, slices.DeleteFunc(e.steps, func(s step) bool { return s.sign != add })
		b.splice(place{}, e)
		return nil
	}
	if len(b.lines) == 0 {
		return fmt.Errorf("it edited %s, which is empty or does not exist. Send it whole", b.path)
	}
	places := b.find(search)
	if i := slices.IndexFunc(places, func(p place) bool { return p.line == e.line-1+b.shift }); e.line > 0 && i >= 0 {
		places = places[i : i+1]
	}
	switch {
	case *b.budget < 0:
		return fmt.Errorf("its edits of %s are too many or too long to place. Send fewer and shorter ones", b.path)
	case len(places) == 0:
		return b.errNoPlace(search)
	case len(places) > 1:
		return b.errSeveralPlaces(search, places)
	case slices.ContainsFunc(e.steps, func(s step) bool { return !isBlank(s.text) && !strings.HasPrefix(s.text, places[0].extra) }):
		return b.errNoPlace(search)
	}
	b.splice(places[0], e)
	return nil
}

// find returns the places of the lines, apart from space at their ends. Only if there is none, it
// returns those where all lines are indented more or less by the same amount.
func (b *buffer) find(search []string) []place {
	lead := slices.IndexFunc(search, func(line string) bool { return !isBlank(line) })
	want, wantIndent := strings.TrimSpace(search[lead]), indentOf(search[lead])
	var exact, shifted []place
	for i := 0; i+len(search) <= len(b.lines) && *b.budget >= 0; i++ {
		if b.spend(b.lines[i+lead]); strings.TrimSpace(b.lines[i+lead]) != want {
			continue
		}
		at, indent := place{line: i}, indentOf(b.lines[i+lead])
		if missing, ok := strings.CutSuffix(indent, wantIndent); ok {
			at.missing = missing
		} else if extra, ok := strings.CutSuffix(wantIndent, indent); ok {
			at.extra = extra
		}
		switch {
		case !b.fits(search, at):
		case indent == wantIndent:
			exact = append(exact, at)
		default:
			shifted = append(shifted, at)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return shifted
}

func (b *buffer) fits(search []string, at place) bool {
	for i, want := range search {
		line := b.lines[at.line+i]
		b.spend(line)
		b.spend(want)
		if strings.TrimRight(line, " \t\r\n") != strings.TrimRight(at.reindent(want), " \t\r\n") {
			return false
		}
	}
	return true
}

// spend counts a long line as several comparisons.
func (b *buffer) spend(line string) { *b.budget -= 1 + len(line)/64 }
