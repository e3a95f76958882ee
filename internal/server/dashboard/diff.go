package dashboard

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/redraft/redraft/internal/textutil"
)

// These bound the time that a diff takes and the page that it makes.
const (
	mostLinesCompared = 100_000
	mostLinesShown    = 400
	mostLineBytes     = 4 << 10
)

// A diff is the changes from one draft to the next.
type diff struct {
	Added, Removed int
	Lines          []diffLine
	// Cut says that Lines leaves some of the changes out, or all of them.
	Cut bool
}

type diffLine struct {
	// Kind is insert, delete, equal, or gap where unchanged lines are left out.
	Kind  string
	Spans []span
}

// A span is a piece of a line. Changed marks the words that differ in a line that was reworded.
type span struct {
	Text    string
	Changed bool
}

func compare(before, after string) *diff {
	if before == after {
		return &diff{}
	}
	if max(strings.Count(before, "\n"), strings.Count(after, "\n")) > mostLinesCompared {
		return &diff{Cut: true}
	}
	// Without a last line end, a line added below would count as a change to the line above it.
	before, after = before+"\n", after+"\n"
	if strings.HasSuffix(before, "\n\n") && strings.HasSuffix(after, "\n\n") {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	unified, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	if err != nil {
		return &diff{Cut: true}
	}
	d, room := &diff{}, mostTextBytes
	for i, hunk := range unified.Hunks {
		if i > 0 && room > 0 {
			d.Lines = append(d.Lines, diffLine{Kind: "gap"})
		}
		for _, line := range hunk.Lines {
			room = d.add(line, room)
		}
	}
	markRewordings(d.Lines)
	return d
}

// add counts a line, and shows it if there is room. It returns the bytes of room that are left.
func (d *diff) add(line udiff.Line, room int) int {
	switch line.Kind {
	case udiff.Insert:
		d.Added++
	case udiff.Delete:
		d.Removed++
	}
	if room <= 0 || len(d.Lines) >= mostLinesShown {
		d.Cut = true
		return 0
	}
	text := line.Content
	if len(strings.TrimSuffix(text, "\n")) > mostLineBytes {
		start, _ := textutil.Clip(text, mostLineBytes)
		text, d.Cut = start+"…", true
	}
	d.Lines = append(d.Lines, diffLine{line.Kind.String(), []span{{Text: strings.TrimSuffix(textutil.Visible(text), "\n")}}})
	return room - len(text)
}

// markRewordings pairs each run of removed lines with the added lines that follow it. In prose a
// line is a paragraph, and the change would otherwise be hard to find.
func markRewordings(lines []diffLine) {
	var removed []*diffLine
	for i := range lines {
		switch line := &lines[i]; {
		case line.Kind == "delete" && i > 0 && lines[i-1].Kind == "delete":
			removed = append(removed, line)
		case line.Kind == "delete":
			removed = []*diffLine{line}
		case line.Kind == "insert" && len(removed) > 0:
			markWords(removed[0], line)
			removed = removed[1:]
		default:
			removed = nil
		}
	}
}

// A word is a run of letters and digits or any other character, with the spaces after it.
var word = regexp.MustCompile(`(?s)(?:[\pL\pM\pN_]+|.) *`)

// markWords leaves lines that have little in common as they are.
func markWords(removed, added *diffLine) {
	before, after := word.FindAllString(removed.Spans[0].Text, -1), word.FindAllString(added.Spans[0].Text, -1)
	var left, right []span
	shared, i, j := len(before), 0, 0
	for _, edit := range lcs.DiffLines(unspaced(before), unspaced(after)) {
		left = append(left, spanOf(before[i:edit.Start], false), spanOf(before[edit.Start:edit.End], true))
		right = append(right, spanOf(after[j:edit.ReplStart], false), spanOf(after[edit.ReplStart:edit.ReplEnd], true))
		shared, i, j = shared-(edit.End-edit.Start), edit.End, edit.ReplEnd
	}
	if 3*shared >= max(len(before), len(after)) {
		removed.Spans, added.Spans = append(left, spanOf(before[i:], false)), append(right, spanOf(after[j:], false))
	}
}

// unspaced drops the spaces after words, so that a line's last word still matches when text is added after
// it.
func unspaced(words []string) []string {
	bare := make([]string, len(words))
	for i, spaced := range words {
		bare[i] = strings.TrimRight(spaced, " ")
	}
	return bare
}

func spanOf(words []string, changed bool) span {
	return span{strings.Join(words, ""), changed && len(words) > 0}
}
