package dashboard

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

func compare(before, after string) *diff {
	d := &diff{}
	d.add(section{}, &before, &after)
	return d
}

// sketch writes a diff as text, with changed words in brackets.
func sketch(d *diff) (lines []string) {
	var all []diffLine
	for _, s := range d.Sections {
		if name := s.File + strings.Join(s.Field, "."); name != "" {
			all = append(all, diffLine{Spans: []span{{Text: name + ":"}}})
		}
		all = append(all, s.Lines...)
	}
	for _, line := range all {
		text := map[string]string{"insert": "+", "delete": "-", "equal": " ", "gap": "…"}[line.Kind]
		for _, span := range line.Spans {
			if span.Changed {
				span.Text = "[" + span.Text + "]"
			}
			if span.Folded {
				span.Text = "…"
			}
			text += span.Text
		}
		lines = append(lines, text)
	}
	return lines
}

func TestCompare(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		before, after string
		want          []string
	}{
		"the same":           {"a\n", "a\n", nil},
		"a word":             {"the café is shut", "the café is open", []string{"-the café is [shut]", "+the café is [open]"}},
		"words at the end":   {"go on", "go on home", []string{"-go on", "+go on[ home]"}},
		"nothing in common":  {"one two", "three four", []string{"-one two", "+three four"}},
		"a line added below": {"a", "a\nb", []string{" a", "+b"}},
		"only the line end":  {"a", "a\n", []string{" a", "+"}},
		"a hidden character": {"", "a\u202Eb", []string{"+a‹U+202E›b"}},
		"CR LF":              {"a\r\nb\r\n", "a\r\nc\rd\r\n", []string{" a", "-[b]", "+[c‹U+000D›d]"}},
		"far apart": {
			"a\n1\n2\n3\n4\n5\n6\n7\nb\n", "1\n2\n3\n4\n5\n6\n7\n",
			[]string{"-a", " 1", " 2", " 3", "…", " 5", " 6", " 7", "-b"},
		},
	} {
		if diff := cmp.Diff(test.want, sketch(compare(test.before, test.after))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// largeDrafts are pairs of about 4 MiB.
func largeDrafts() map[string][2]string {
	var before, after strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&before, "%040d\n", i)
		fmt.Fprintf(&after, "%040d\n", i+i%2)
	}
	same := strings.Repeat(strings.Repeat("x", 40)+"\n", 100)
	return map[string][2]string{
		"every other line": {before.String(), after.String()},
		"repeated lines":   {strings.Repeat(same+"a\n", 990), strings.Repeat(same+"b\n", 990)},
		"one line":         {strings.Repeat("é ", 1<<20), strings.Repeat("€ ", 1<<20)},
		"empty lines":      {strings.Repeat("\n", 4<<20), "x"},
	}
}

func TestCompareIsBounded(t *testing.T) {
	t.Parallel()
	for name, pair := range largeDrafts() {
		d := compare(pair[0], pair[1])
		if text := strings.Join(sketch(d), ""); !d.Cut || len(text) > 2*mostTextBytes || !utf8.ValidString(text) {
			t.Errorf("%s: cut is %t, with %d bytes; valid is %t", name, d.Cut, len(text), utf8.ValidString(text))
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	for name, pair := range largeDrafts() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				compare(pair[0], pair[1])
			}
		})
	}
}
