package textutil

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
)

// Visible spells out control characters and those that reorder or hide text, as in ‹U+202E›. It leaves
// tabs and line ends, and replaces bytes that are not UTF-8.
func Visible(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		// Without right-to-left letters, a right-to-left mark can only swap the numbers and signs around it.
		needsMarks := strings.ContainsFunc(line, IsRightToLeft)
		for i, r := range line {
			// A lone CR is no line end: a shell or a compiler goes on with its comment there.
			layout := r == '\t' || r == '\n' || line[i:] == "\r\n"
			strayMark := !needsMarks && (r == '\u200F' || r == '\u061C')
			if strayMark || !layout && unicode.In(r, unicode.Cc, unicode.Other_Default_Ignorable_Code_Point, deceptive) {
				fmt.Fprintf(&out, "‹U+%04X›", r)
			} else {
				out.WriteRune(r)
			}
		}
	}
	return out.String()
}

var spelledOut = regexp.MustCompile(`‹U\+[0-9A-F]{4,5}›`)

// Escape is [Visible] for a text that a person will edit. [Unescape] gives the text back, even one that has such
// a spelling of its own.
func Escape(text string) string {
	return Visible(spelledOut.ReplaceAllStringFunc(text, func(own string) string { return "‹U+2039›" + strings.TrimPrefix(own, "‹") }))
}

// Unescape turns each character that is spelled out into itself.
func Unescape(text string) string {
	return spelledOut.ReplaceAllStringFunc(text, func(spelling string) string {
		r, _ := strconv.ParseInt(strings.Trim(spelling, "‹U+›"), 16, 32) // The pattern lets only digits through.
		return string(rune(r))
	})
}

// FirstEscape returns the first spelling in an escaped text, or nothing.
func FirstEscape(escaped string) string { return spelledOut.FindString(escaped) }

// IsRightToLeft reports whether r is a letter of a script such as Arabic or Hebrew.
func IsRightToLeft(r rune) bool {
	properties, _ := bidi.LookupRune(r)
	return (properties.Class() == bidi.R || properties.Class() == bidi.AL) && unicode.IsLetter(r)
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
