package dashboard

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/clipperhouse/uax29/v2/graphemes"

	changes "github.com/redraft/redraft/internal/change"
)

// A span is a piece of a line in a diff.
type span struct {
	Text string
	// Changed marks words that differ. A Folded span has no text, and stands for some that is left out.
	Changed, Folded bool
}

// markWords returns the spans of each line of two texts. A line that has little in common with the other text has
// none, since marks all over it would say nothing.
func markWords(before, after string) (left, right [][]span) {
	a, b := splitWords(before), splitWords(after)
	removed, added := make([]bool, len(a)), make([]bool, len(b))
	for _, edit := range joinNeighbours(changes.Differences(a, b), a) {
		for i := edit.Start; i < edit.End; i++ {
			removed[i] = true
		}
		for i := edit.ReplStart; i < edit.ReplEnd; i++ {
			added[i] = true
		}
	}
	return markLines(a, removed), markLines(b, added)
}

// These scripts put no space between words. In the alphabets among them, different words share letters by chance.
var (
	unspacedAlphabets = []*unicode.RangeTable{unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}
	unspaced          = append([]*unicode.RangeTable{unicode.Han, unicode.Hiragana}, unspacedAlphabets...)
)

// splitWords cuts a text into words, line ends and single graphemes. Where a script does not show where its words
// end, each grapheme counts as one.
func splitWords(text string) (words []string) {
	for line := range strings.SplitSeq(text, "\n") {
		start, inWord := 0, false
		for g := graphemes.FromString(line); g.Next(); {
			r, _ := utf8.DecodeRuneInString(g.Value())
			joins := r == '_' || unicode.In(r, unicode.L, unicode.N) && !unicode.In(r, unspaced...) || inNumber(line, g.Start())
			if joins && inWord {
				words[len(words)-1] = line[start:g.End()]
			} else {
				words, start = append(words, g.Value()), g.Start()
			}
			inWord = joins
		}
		words = append(words, "\n")
	}
	return words
}

// inNumber reports whether a point or a comma stands between two digits, so that an amount is marked whole.
func inNumber(line string, i int) bool {
	isDigit := func(i int) bool { return i >= 0 && i < len(line) && '0' <= line[i] && line[i] <= '9' }
	return (line[i] == '.' || line[i] == ',') && isDigit(i-1) && isDigit(i+1)
}

// joinNeighbours makes one edit of two that have only a space, or a letter or two of one word, between them.
func joinNeighbours(edits []lcs.Diff, words []string) (joined []lcs.Diff) {
	separates := func(word string) bool {
		r, _ := utf8.DecodeRuneInString(word)
		return r != ' ' && !unicode.In(r, unspacedAlphabets...)
	}
	for _, edit := range edits {
		if n := len(joined) - 1; n >= 0 && edit.Start-joined[n].End <= 2 && !slices.ContainsFunc(words[joined[n].End:edit.Start], separates) {
			joined[n].End, joined[n].ReplEnd = edit.End, edit.ReplEnd
		} else {
			joined = append(joined, edit)
		}
	}
	return joined
}

func markLines(words []string, changed []bool) (lines [][]span) {
	for len(words) > 0 {
		end := slices.Index(words, "\n")
		lines = append(lines, markLine(words[:end], changed[:end]))
		words, changed = words[end+1:], changed[end+1:]
	}
	return lines
}

func markLine(words []string, changed []bool) (spans []span) {
	kept := 0
	for start, end := 0, 0; start < len(words); start = end {
		for end < len(words) && changed[end] == changed[start] {
			end++
		}
		if text := strings.Join(words[start:end], ""); changed[start] {
			spans = append(spans, span{Text: text, Changed: true})
		} else {
			spans, kept = append(spans, fold(text, start > 0, end < len(words))...), kept+end-start
		}
	}
	if 4*kept < len(words) {
		return nil
	}
	return spans
}

// fold shortens a long unchanged text to its start, its end or both, so that the changes beside it are in sight.
func fold(text string, keepStart, keepEnd bool) []span {
	const context = 120 // Bytes: a line or two on a phone.
	if len(text) <= 3*context {
		return []span{{Text: text}}
	}
	var start, end string
	if keepStart || !keepEnd {
		start = clip(text, context)
		if i := strings.LastIndexByte(start, ' '); i > context/2 {
			start = clip(text, i+1)
		}
	}
	if keepEnd {
		from := len(text) - context
		if i := strings.IndexByte(text[from:], ' '); i >= 0 && i < context/2 {
			from += i
		}
		end = text[len(clip(text, from)):]
	}
	return []span{{Text: start}, {Folded: true}, {Text: end}}
}
