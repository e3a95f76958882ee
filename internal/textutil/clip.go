package textutil

import "unicode/utf8"

// Clip returns the first limit bytes of text at most, ending on a whole character, and whether
// anything was left out.
func Clip(text string, limit int) (string, bool) {
	if len(text) <= limit {
		return text, false
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit], true
}
