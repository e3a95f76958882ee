package dashboard

import (
	"cmp"
	"strings"

	changes "github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/textutil"
)

// These bound the time that a diff takes and the page that it makes. mostTextBytes bounds it too.
const (
	mostLinesCompared = 200_000
	mostBytesMarked   = 512 << 10
	mostLinesShown    = 2000
	mostSections      = 200
)

// A diff is the changes to one text, or to several files or fields. All share one set of limits.
type diff struct {
	Sections       []section
	Added, Removed int
	// Cut says that some changes are not shown or not marked, and Uncounted that some were not even compared.
	Cut, Uncounted bool

	linesCompared, bytesMarked, linesShown, bytesShown int
}

// A section is the changes to one text.
type section struct {
	// File or Field names the text, unless it is a whole draft.
	File  string
	Field []string
	// Code keeps every line left to right. Monospace is also set for prose that is laid out like code.
	Code, Monospace bool
	// New and Gone say that the text exists on one side only.
	New, Gone      bool
	Added, Removed int
	Lines          []diffLine
	// Cut says that Lines ends early.
	Cut bool
}

type diffLine struct {
	// Kind is insert, delete, equal, or gap where unchanged lines are left out.
	Kind string
	// Next is the number of the line that follows a gap, in the newer text.
	Next  int
	RTL   bool
	Spans []span
}

// add compares two texts, and adds a section if they differ. One of them is nil if it does not exist.
func (d *diff) add(s section, before, after *string) {
	if before != nil && after != nil && *before == *after {
		return
	}
	s.New, s.Gone = before == nil, after == nil
	s.Monospace = s.Code || looksLikeCode(*cmp.Or(after, before))
	if lines := max(countLines(before), countLines(after)); d.linesCompared+lines > mostLinesCompared {
		s.Cut, d.Uncounted = true, true
	} else {
		d.linesCompared += lines
		a, b := splitLines(before, after)
		d.compare(&s, a, b)
	}
	d.Added, d.Removed = d.Added+s.Added, d.Removed+s.Removed
	if d.Cut = d.Cut || s.Cut || len(d.Sections) == mostSections; len(d.Sections) < mostSections {
		d.Sections = append(d.Sections, s)
	}
}

func countLines(text *string) int {
	if text == nil {
		return 0
	}
	return strings.Count(*text, "\n")
}

// splitLines drops the line ends. A last line end that only one text has is kept as an empty line.
func splitLines(before, after *string) (a, b []string) {
	ended := func(text *string) bool { return text == nil || *text == "" || strings.HasSuffix(*text, "\n") }
	split := func(text *string) []string {
		switch {
		case text == nil || *text == "":
			return nil
		case ended(before) && ended(after):
			return strings.Split(strings.TrimSuffix(*text, "\n"), "\n")
		}
		return strings.Split(*text, "\n")
	}
	return split(before), split(after)
}

func (d *diff) compare(s *section, a, b []string) {
	next := 0 // The first line of b that is neither shown nor skipped.
	showEqual := func(end int) {
		for ; next < end && d.hasRoom(s); next++ {
			d.show(s, "equal", b[next], fold(b[next], true, false))
		}
	}
	for i, edit := range changes.Differences(a, b) {
		s.Added, s.Removed = s.Added+edit.ReplEnd-edit.ReplStart, s.Removed+edit.End-edit.Start
		if i > 0 {
			showEqual(min(next+changes.UsualContext, edit.ReplStart))
		}
		if start := edit.ReplStart - changes.UsualContext; start > next && d.hasRoom(s) {
			s.Lines, next = append(s.Lines, diffLine{Kind: "gap", Next: start + 1}), start
		}
		showEqual(edit.ReplStart)
		d.showEdit(s, a[edit.Start:edit.End], b[edit.ReplStart:edit.ReplEnd])
		next = edit.ReplEnd
	}
	showEqual(min(next+changes.UsualContext, len(b)))
}

// showEdit shows lines that were removed and those that took their place, with the words that differ marked.
func (d *diff) showEdit(s *section, removed, added []string) {
	if !d.hasRoom(s) {
		return
	}
	var left, right [][]span
	if len(removed) > 0 && len(added) > 0 {
		before, after := strings.Join(removed, "\n"), strings.Join(added, "\n")
		if size := len(before) + len(after); d.bytesMarked+size > mostBytesMarked {
			d.Cut = true
		} else {
			d.bytesMarked += size
			left, right = markWords(before, after)
		}
	}
	showAll := func(kind string, lines []string, marked [][]span) {
		for i := 0; i < len(lines) && d.hasRoom(s); i++ {
			if marked != nil && marked[i] != nil {
				d.show(s, kind, lines[i], marked[i])
			} else {
				d.show(s, kind, lines[i], []span{{Text: lines[i]}})
			}
		}
	}
	showAll("delete", removed, left)
	showAll("insert", added, right)
}

// hasRoom reports whether another line can be shown. If not, it marks the section as cut.
func (d *diff) hasRoom(s *section) bool {
	s.Cut = s.Cut || d.linesShown >= mostLinesShown || d.bytesShown >= mostTextBytes
	return !s.Cut
}

// show adds a line, which is given whole and as spans. No line takes more than half of the room, so that the one
// that replaces it is seen too.
func (d *diff) show(s *section, kind, whole string, spans []span) {
	line, room := diffLine{Kind: kind}, mostTextBytes/2
	for i, piece := range spans {
		if i == len(spans)-1 && !piece.Changed {
			piece.Text = strings.TrimSuffix(piece.Text, "\r")
		}
		text := clip(piece.Text, room)
		room -= len(text)
		line.Spans = append(line.Spans, span{textutil.Visible(text), piece.Changed, piece.Folded})
		if len(text) < len(piece.Text) {
			line.Spans, d.Cut = append(line.Spans, span{Folded: true}), true
			break
		}
	}
	line.RTL = !s.Code && direction(whole) == rightToLeft
	s.Lines = append(s.Lines, line)
	d.linesShown++
	d.bytesShown += mostTextBytes/2 - room
}
