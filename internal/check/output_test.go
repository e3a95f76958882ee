package check

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestOutputKeepsHeadAndTail(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		filler := rapid.SampledFrom([]string{"x", "é", "語", "\xff", "\x00"}).Draw(t, "filler")
		printed := "first" + strings.Repeat(filler, rapid.IntRange(0, 4*maxOutput).Draw(t, "count")) + "last"
		size := rapid.IntRange(1, 3*maxOutput).Draw(t, "write size")

		o := newOutput()
		for rest := "noise\n" + startLine + "\r\n" + printed; rest != ""; rest = rest[min(size, len(rest)):] {
			if _, err := o.Write([]byte(rest[:min(size, len(rest))])); err != nil {
				t.Fatal(err)
			}
		}
		got, whole := o.text(""), clean(printed)
		if len(whole) <= maxOutput && got != whole {
			t.Fatalf("short output changed to %.40q", got)
		}
		start, end, _ := strings.Cut(got, omission)
		if len(got) > maxOutput || !utf8.ValidString(got) || !strings.HasPrefix(whole, start) || !strings.HasSuffix(whole, end) ||
			!strings.HasPrefix(got, "first") || !strings.HasSuffix(got, "last") {
			t.Fatalf("got %d bytes: %.40q", len(got), got)
		}
	})
}

func TestOutputIsPlainText(t *testing.T) {
	t.Parallel()
	for redraws, want := range map[int]string{1000: "FAIL a\n100%\nFAIL b", 100_000: "FAIL a\n50%" + omission + "100%\nFAIL b"} {
		o := newOutput()
		if _, err := o.Write([]byte(startLine + "\n\x1b[31mFAIL\x1b[0m a\n" + strings.Repeat("50%\r", redraws) + "100%\n\x1b[31mFAIL\x1b[0m b")); err != nil {
			t.Fatal(err)
		}
		if got := o.text(""); got != want {
			t.Errorf("after %d redraws: got %.100q, want %q", redraws, got, want)
		}
	}
}
