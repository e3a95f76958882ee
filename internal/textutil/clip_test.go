package textutil

import (
	"testing"
	"unicode/utf8"
)

func TestClipKeepsCharactersWhole(t *testing.T) {
	t.Parallel()
	const text = "aé語🙂"
	for limit := range len(text) + 1 {
		got, cut := Clip(text, limit)
		if len(got) > limit || len(got) < limit-3 || !utf8.ValidString(got) || cut != (got != text) {
			t.Errorf("limit %d: got %q, %v", limit, got, cut)
		}
	}
}
