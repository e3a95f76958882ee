package dashboard

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"github.com/redraft/redraft/internal/dev/testenv"
)

// marked lists the marked words of a diff's lines of one kind.
func marked(d *diff, kind string) (words []string) {
	for _, line := range d.Sections[0].Lines {
		for _, piece := range line.Spans {
			if piece.Changed && line.Kind == kind {
				words = append(words, piece.Text)
			}
		}
	}
	return words
}

func TestOnlyTheWordsThatDifferAreMarked(t *testing.T) {
	t.Parallel()
	for _, test := range [][2]string{
		{"我们明天在[北京]开会。", "我们明天在[上海]开会。"},
		{"明日は[東京]で[コーヒー]を飲みます。", "明日は[大阪]で[ビール]を飲みます。"},
		{"ฉันชอบกิน[ข้าว]ทุกวัน", "ฉันชอบกิน[น้ำ]ทุกวัน"},
		{"هذا الهاتف [رخيص] جدا", "هذا الهاتف [غالي] جدا"},
		{"यह [किताब] अच्छी है", "यह [कितना] अच्छी है"},
		{"well done [👍🏻] from [🇩🇪] today", "well done [👍🏿] from [🇩🇰] today"},
		{"it is [very cold] out here", "it is [quite warm] out here"},
		{"it costs [10.00] or [1,250] in all.", "it costs [12.10] or [1,350] in all."},
		{"if x:\n  return 1", "if x:\n  [  ]return 1"},
		{"The lid is [red].", "Something new.\nThe lid is [blue]."},
	} {
		bare := strings.NewReplacer("[", "", "]", "").Replace
		got := strings.Join(sketch(compare(bare(test[0]), bare(test[1]))), "\n")
		for _, text := range test {
			if want := text[strings.LastIndex(text, "\n")+1:]; !strings.Contains(got+"\n", want+"\n") {
				t.Errorf("want %s in:\n%s", want, got)
			}
		}
	}
}

func TestChangesInALongParagraphAreInSight(t *testing.T) {
	t.Parallel()
	for _, sentence := range []string{"The kettle boils fast. ", "水壶烧水很快。"} {
		for _, size := range []int{6 << 10, 100 << 10} {
			filler := strings.Repeat(sentence, size/2/len(sentence))
			d := compare(filler+"one, "+filler+"two, and three.", filler+"four, "+filler+"five, and six.")
			testenv.Same(t, marked(d, "delete"), []string{"one", "two", "three"})
			testenv.Same(t, marked(d, "insert"), []string{"four", "five", "six"})
			if shown := strings.Join(sketch(d), ""); len(shown) > 1000 || d.Cut {
				t.Errorf("%d bytes are shown, and cut is %t", len(shown), d.Cut)
			}
		}
	}
}

func TestUnchangedLinesAreNotCounted(t *testing.T) {
	t.Parallel()
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		lines, kinds, every := 100+random.IntN(900), []int{1, 3, 20, 1 << 30}[seed%4], 2+random.IntN(5)
		var before, after []string
		changed := 0
		for i := range lines {
			line := fmt.Sprint("line ", random.IntN(kinds))
			if i%every == 0 {
				before, after, changed = append(before, fmt.Sprint("old ", i)), append(after, fmt.Sprint("new ", i)), changed+1
			} else {
				before, after = append(before, line), append(after, line)
			}
		}
		if d := compare(strings.Join(before, "\n"), strings.Join(after, "\n")); d.Added != changed || d.Removed != changed || d.Cut {
			t.Errorf("seed %d: +%d −%d, want %d; cut is %t", seed, d.Added, d.Removed, changed, d.Cut)
		}
	}
}

func TestAMovedLineIsOneChange(t *testing.T) {
	t.Parallel()
	rest := strings.Repeat("a\nb\n", 100)
	if d := compare("moved\n"+rest, rest+"moved\n"); d.Added != 1 || d.Removed != 1 {
		t.Errorf("+%d −%d", d.Added, d.Removed)
	}
}

func TestADiffKeepsTextsAndGraphemesWhole(t *testing.T) {
	t.Parallel()
	pieces := []string{"a", "b", " ", " ", "\n", "語", "น้ำ", "ก", "e\u0301", "👩\u200D💻", "👩", "🇩🇪", "🇩🇰", "שָׁ", "."}
	split := func(text string) (all []string) {
		for g := graphemes.FromString(text); g.Next(); {
			all = append(all, g.Value())
		}
		return all
	}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		var before, after string
		for range 1 + random.IntN(30) {
			piece := pieces[random.IntN(len(pieces))]
			if before += piece; random.IntN(5) == 0 {
				piece = pieces[random.IntN(len(pieces))]
			}
			after += piece
		}
		left, right := markWords(before, after)
		for text, lines := range map[string][][]span{before: left, after: right} {
			for i, line := range strings.Split(text, "\n") {
				var got []string
				for _, piece := range lines[i] {
					got = append(got, split(piece.Text)...)
				}
				if lines[i] != nil && !slices.Equal(got, split(line)) {
					t.Fatalf("seed %d: %+q became %+q", seed, line, got)
				}
			}
		}
		if long := strings.Repeat(before, 1+400/len(before)); !strings.Contains(long, "\n") {
			spans, all := fold(long, true, true), split(long)
			start, end := split(spans[0].Text), split(spans[2].Text)
			testenv.Same(t, slices.Concat(start, end), slices.Concat(all[:len(start)], all[len(all)-len(end):]))
		}
	}
}
