package display

import (
	"bytes"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/redraft/redraft/internal/textutil"
)

// Clean spells out every character that a terminal would obey or hide, except for line ends and tabs.
func Clean(text string) string { return strings.ReplaceAll(textutil.Visible(text), "\r\n", "\n") }

// A cleaner passes on whole lines only, since a write may end within a character or a line end.
type cleaner struct {
	to   io.Writer
	rest []byte
}

func (c *cleaner) Write(p []byte) (int, error) {
	end := bytes.LastIndexByte(p, '\n') + 1
	if end > 0 {
		if _, err := io.WriteString(c.to, Clean(string(c.rest)+string(p[:end]))); err != nil {
			return 0, err
		}
		c.rest = c.rest[:0]
	}
	c.rest = append(c.rest, p[end:]...)
	return len(p), nil
}

// Line makes one clean line of text, at most width columns wide.
func Line(text string, width int) string {
	const mostBytesPerColumn = 16
	text = strings.TrimSpace(text)
	text = text[:min(len(text), mostBytesPerColumn*max(width, 0))]
	return runewidth.Truncate(strings.Join(strings.Fields(Clean(text)), " "), width, "…")
}

// Pad fills text up to width columns.
func Pad(text string, width int) string { return runewidth.FillRight(text, width) }

// Paragraph breaks text between words, into lines of at most width.
func Paragraph(text string, width int) string {
	return strings.Join(wrap(text, width, len(text)), "\n")
}

// wrap breaks text between words, and cuts off what does not fit in the given number of lines.
func wrap(text string, width, most int) []string {
	var lines []string
	for _, word := range strings.Fields(text) {
		last := len(lines) - 1
		if last >= 0 && (last == most-1 || runewidth.StringWidth(lines[last]+" "+word) <= width) {
			lines[last] = Line(lines[last]+" "+word, width)
		} else {
			lines = append(lines, Line(word, width))
		}
	}
	return lines
}

func lines(text string) []string {
	if text = strings.TrimRight(Clean(text), "\n"); text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}
