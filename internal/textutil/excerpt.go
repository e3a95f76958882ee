package textutil

import (
	"slices"
	"strings"
	"unicode"
)

const (
	maxLine = 400
	// fragment is the shortest run of a secret that gives it away wherever it stands.
	fragment = 8
	hidden   = "[key]"
)

// Excerpt returns the start of text as one short line of printable characters. It hides every word
// that holds a secret or part of one, since servers echo the keys that they refuse.
func Excerpt(text string, secrets ...string) string {
	var line strings.Builder
	for word := range strings.FieldsFuncSeq(strings.ToValidUTF8(text, "?"), separates) {
		if line.Len() > maxLine {
			break
		}
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		if looksLikeKey(word) || slices.ContainsFunc(secrets, func(secret string) bool { return reveals(word, secret) }) {
			word = hidden
		}
		line.WriteString(word)
	}
	clipped, cut := Clip(line.String(), maxLine)
	if cut {
		return clipped + "..."
	}
	return clipped
}

func separates(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }

// looksLikeKey catches keys that are not ours, such as the one that a gateway uses upstream.
func looksLikeKey(word string) bool {
	return strings.Contains(word, "***") || strings.HasPrefix(strings.TrimLeft(word, `"'(`), "sk-")
}

func reveals(word, secret string) bool {
	if len(secret) < fragment {
		// Local servers take keys such as "x", which must not blank every word with that letter.
		return secret != "" && strings.Trim(word, `"'.,:;()`) == secret
	}
	for i := 0; i+fragment <= len(secret); i++ {
		if strings.Contains(word, secret[i:i+fragment]) {
			return true
		}
	}
	// Providers like to show a key's last four characters.
	return strings.HasSuffix(strings.TrimRight(word, `"'.,:;)`), secret[len(secret)-4:])
}
