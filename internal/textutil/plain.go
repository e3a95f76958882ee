package textutil

import (
	"strings"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// Plain returns the text in what a program printed for a terminal. Colours, links and other escape sequences go, and
// of a line that was drawn again and again, as a progress bar is, the last version stays.
func Plain(printed string) string {
	var out strings.Builder
	for line := range strings.Lines(printed) {
		text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		if !strings.HasSuffix(line, "\n") {
			text = line
		}
		out.WriteString(lastDrawn(text))
		out.WriteString(line[len(text):])
	}
	return out.String()
}

// lastDrawn returns the last version of a line that is not blank, so that wiping a line loses no message.
func lastDrawn(line string) (last string) {
	var drawn []string
	restart := func() {
		if text := strings.Join(drawn, ""); strings.TrimSpace(text) != "" || last == "" {
			last = text
		}
		drawn = drawn[:0]
	}
	g := graphemes.FromString(line)
	g.AnsiEscapeSequences = true
	for g.Next() {
		switch piece := g.Value(); piece {
		case "\r", "\x1b[G", "\x1b[0G", "\x1b[1G": // Each goes to the first column.
			restart()
		case "\b":
			drawn = drawn[:max(len(drawn)-1, 0)]
		case "\a", "\x0e", "\x0f": // The bell, and the shifts that some terminals' resets end with.
		default:
			if piece[0] != '\x1b' {
				drawn = append(drawn, piece)
			}
		}
	}
	restart()
	return last
}
