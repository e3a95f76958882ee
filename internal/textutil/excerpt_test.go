package textutil

import (
	"strings"
	"testing"
)

func TestExcerpt(t *testing.T) {
	t.Parallel()
	const key = "made-up-Zq81Lm0Pw7Xk"
	for _, c := range []struct{ name, text, secret, want string }{
		{"whole key", "bad key " + key + " given", key, "bad key [key] given"},
		{"head of the key", `key="made-up-Zq8..." refused`, key, "[key] refused"},
		{"tail of the key", "key ending in w7Xk.", key, "key ending in [key]"},
		{"starred key", "provided: abc****wxyz.", "", "provided: [key]"},
		{"another party's key", "upstream refused 'sk-123456'", key, "upstream refused [key]"},
		{"short key", "next: x.", "x", "next: [key]"},
		{"control characters", "one\r\n\x1b[2Jtwo\u202e three\xff", "", "one [2Jtwo three?"},
	} {
		if got := Excerpt(c.text, c.secret); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestExcerptIsShort(t *testing.T) {
	t.Parallel()
	got := Excerpt("a" + strings.Repeat("é", 10_000))
	if len(got) > maxLine+len("...") || !strings.HasSuffix(got, "é...") {
		t.Errorf("got %d bytes: %q", len(got), got)
	}
}
