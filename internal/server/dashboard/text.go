package dashboard

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// mostTextBytes is how much of one text a page holds. A draft may be 64 times as long.
const mostTextBytes = 64 << 10

// An excerpt is the start of a text.
type excerpt struct {
	Text string
	// Left counts the bytes that are not shown.
	Left int
}

func excerptOf(text string) excerpt {
	shown := head(text, mostTextBytes)
	return excerpt{visible(shown), len(text) - len(shown)}
}

// head returns at most n bytes, and never half a character.
func head(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

// oneLine shortens a text to a label. The result shares no memory with the text.
func oneLine(text string, most int) string {
	start := head(text, 16*most)
	runes := []rune(visible(strings.Join(strings.Fields(start), " ")))
	if len(runes) <= most && len(start) == len(text) {
		return string(runes)
	}
	return string(runes[:min(len(runes), most-1)]) + "…"
}

// visible spells out the characters that would let a draft look other than it is to the person who
// approves it.
func visible(text string) string {
	var out strings.Builder
	for i, r := range text {
		// A browser breaks the line at a lone CR too, where a shell or a compiler goes on with its comment.
		layout := r == '\t' || r == '\n' || strings.HasPrefix(text[i:], "\r\n")
		if !layout && unicode.In(r, unicode.Cc, unicode.Other_Default_Ignorable_Code_Point, deceptive) {
			fmt.Fprintf(&out, "‹U+%04X›", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// deceptive characters reorder what follows them, end a line unseen, or carry text that takes no room.
// The joiners and direction marks are left out, since emoji and ordinary Persian, Hebrew or Hindi need them.
var deceptive = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x00AD, Hi: 0x00AD, Stride: 1}, // Soft hyphen.
		{Lo: 0x200B, Hi: 0x200B, Stride: 1}, // Zero-width space.
		{Lo: 0x2028, Hi: 0x202E, Stride: 1}, // Line and paragraph separators, embeddings and overrides.
		{Lo: 0x2060, Hi: 0x206F, Stride: 1}, // Invisible operators, and isolates.
		{Lo: 0xFEFF, Hi: 0xFEFF, Stride: 1}, // Byte order mark.
	},
	R32: []unicode.Range32{
		{Lo: 0xE0000, Hi: 0xE01EF, Stride: 1}, // Tags, which are an unseen ASCII, and further variation selectors.
	},
}
