package change

import (
	"maps"
	"slices"
	"strings"
)

// Merge joins two changes to base, by lines. As in Git, changes to the same or to neighbouring lines
// conflict unless they are equal.
func Merge(base, ours, theirs string) (merged string, ok bool) {
	switch {
	case ours == theirs || theirs == base:
		return ours, true
	case ours == base:
		return theirs, true
	}
	lines := splitLines(base)
	left, right := newSide(lines, ours), newSide(lines, theirs)
	var out []string
	at := 0
	for len(left.pending)+len(right.pending) > 0 {
		start := min(left.next(len(lines)), right.next(len(lines)))
		leftStart, rightStart := start+left.shift, start+right.shift
		end := start
		for left.take(&end) || right.take(&end) {
			continue
		}
		old, mine, other := lines[start:end], left.lines[leftStart:end+left.shift], right.lines[rightStart:end+right.shift]
		if slices.Equal(mine, old) {
			mine = other
		} else if !slices.Equal(other, old) && !slices.Equal(mine, other) {
			return "", false
		}
		out = append(append(out, lines[at:start]...), mine...)
		at = end
	}
	return strings.Join(append(out, lines[at:]...), ""), true
}

// A side is one of the two texts of a merge.
type side struct {
	lines   []string
	pending []difference
	// shift is how many lines the differences taken so far have added to the base.
	shift int
}

func newSide(base []string, text string) *side {
	lines := splitLines(text)
	return &side{lines: lines, pending: compare(base, lines)}
}

// next returns the line of the base at which the next difference starts, or otherwise if there is none.
func (s *side) next(otherwise int) int {
	if len(s.pending) == 0 {
		return otherwise
	}
	return s.pending[0].Start
}

// take extends a region of the base over the next difference, if that touches it.
func (s *side) take(end *int) bool {
	if len(s.pending) == 0 || s.pending[0].Start > *end {
		return false
	}
	d := s.pending[0]
	*end, s.shift, s.pending = max(*end, d.End), d.ReplEnd-d.End, s.pending[1:]
	return true
}

// ApplyTo merges the whole set into files, in which a missing key is no file. On a conflict it changes
// nothing and returns the first path that has one.
func (s Set) ApplyTo(files map[string]string) (conflictPath string, ok bool) {
	merged := make(map[string]string, len(s))
	for _, file := range s {
		content, exists := files[file.Path]
		if file.Before == nil {
			merged[file.Path], ok = file.After, !exists || content == file.After
		} else if ok = exists; ok {
			merged[file.Path], ok = Merge(*file.Before, content, file.After)
		}
		if !ok {
			return file.Path, false
		}
	}
	maps.Copy(files, merged)
	return "", true
}
