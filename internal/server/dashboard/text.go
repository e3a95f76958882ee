package dashboard

import (
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"github.com/redraft/redraft/internal/textutil"
)

// mostTextBytes is how much of one text a page holds. A draft may be 64 times as long.
const mostTextBytes = 64 << 10

// An excerpt is the start of a text, with its hidden characters spelled out.
type excerpt struct {
	Text string
	// Monospace says that the text is code, or is laid out like it.
	Monospace bool
	// Dir is the direction of the whole. Passages is Text, cut where the direction of its lines changes.
	Dir      string
	Passages []passage
	// Left is the number of bytes that are not shown.
	Left int
}

type passage struct{ Dir, Text string }

// excerptOf gives each line of prose its own direction. Fenced code reads left to right, and a line without
// letters goes with the one above it.
func excerptOf(text string) excerpt {
	shown := clip(text, mostTextBytes)
	e := excerpt{Text: textutil.Visible(shown), Monospace: looksLikeCode(shown), Dir: direction(shown), Left: len(text) - len(shown)}
	dir, start, end, fenced := e.Dir, 0, 0, false
	finish := func() {
		if end > start {
			e.Passages, start = append(e.Passages, passage{dir, textutil.Visible(shown[start:end])}), end
		}
	}
	for line := range strings.Lines(shown) {
		next := dir
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			next, fenced = leftToRight, !fenced
		} else if !fenced && strings.ContainsFunc(line, unicode.IsLetter) {
			next = direction(line)
		}
		if next != dir {
			finish()
		}
		dir, end = next, end+len(line)
	}
	finish()
	if len(e.Passages) == 1 {
		e.Dir = dir
	}
	return e
}

func codeExcerptOf(text string) excerpt {
	shown := clip(text, mostTextBytes)
	visible := textutil.Visible(shown)
	return excerpt{Text: visible, Monospace: true, Dir: leftToRight, Passages: []passage{{leftToRight, visible}}, Left: len(text) - len(shown)}
}

// clip returns the whole graphemes that fit in limit bytes.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := 0
	for g := graphemes.FromString(text); g.Next() && g.End() <= limit; {
		end = g.End()
	}
	return text[:end]
}

// oneLine shortens a text to a label. The result shares no memory with the text.
func oneLine(text string, most int) string {
	start, cut := textutil.Clip(text, 16*most)
	runes := []rune(textutil.Visible(strings.Join(strings.Fields(start), " ")))
	if len(runes) <= most && !cut {
		return string(runes)
	}
	return string(runes[:min(len(runes), most-1)]) + "…"
}
