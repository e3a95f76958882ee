package change

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A difference replaces the old lines from Start to End with the new lines from ReplStart to ReplEnd.
type difference = lcs.Diff

// searchLimit is about how many changed lines the library looks for.
const searchLimit = 100

// splitLines keeps the line ends.
func splitLines(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// compare returns the differences between two texts, in order, with an equal line between any two.
//
// The library gives up after about a hundred changed lines and calls the rest one difference. So the
// texts are first cut at lines that occur once in each, and a large difference is compared again.
func compare(a, b []string) []difference {
	const maxRetries = 2000
	var found []difference
	retries := 0
	var search func(within difference)
	search = func(within difference) {
		if within.Start == within.End || within.ReplStart == within.ReplEnd {
			if size(within) > 0 {
				found = append(found, within)
			}
			return
		}
		for _, d := range lcs.DiffLines(a[within.Start:within.End], b[within.ReplStart:within.ReplEnd]) {
			d = difference{Start: within.Start + d.Start, End: within.Start + d.End, ReplStart: within.ReplStart + d.ReplStart, ReplEnd: within.ReplStart + d.ReplEnd}
			if size(d) > searchLimit && size(d) < size(within) && retries < maxRetries {
				retries++
				search(d)
			} else {
				found = append(found, d)
			}
		}
	}
	var from anchor
	for _, to := range append(anchors(a, b), anchor{len(a), len(b)}) {
		search(difference{Start: from.a, End: to.a, ReplStart: from.b, ReplEnd: to.b})
		from = anchor{to.a + 1, to.b + 1}
	}
	return slide(found, a, b)
}

func size(d difference) int { return d.End - d.Start + d.ReplEnd - d.ReplStart }

// An anchor is the place of one line in both texts.
type anchor struct{ a, b int }

// anchors returns the longest run of lines that occur once in each text and in the same order, as patience diff does.
func anchors(a, b []string) []anchor {
	inA, inB := onlyPlaces(a), onlyPlaces(b)
	var unique []anchor
	var previous, tails []int // Both index unique. tails[n] ends the best run of n+1 lines.
	for i, line := range a {
		j, found := inB[line]
		if !found || j < 0 || inA[line] < 0 {
			continue
		}
		n, _ := slices.BinarySearchFunc(tails, j, func(tail, j int) int { return unique[tail].b - j })
		if n == len(tails) {
			tails = append(tails, 0)
		}
		tails[n] = len(unique)
		unique, previous = append(unique, anchor{i, j}), append(previous, tails[max(n-1, 0)])
	}
	run := make([]anchor, len(tails))
	for n := len(run) - 1; n >= 0; n-- {
		run[n] = unique[tails[n]]
		tails[max(n-1, 0)] = previous[tails[n]]
	}
	return run
}

// onlyPlaces maps each line to its index, or to -1 if it has several.
func onlyPlaces(lines []string) map[string]int {
	places := map[string]int{}
	for i, line := range lines {
		if _, seen := places[line]; seen {
			i = -1
		}
		places[line] = i
	}
	return places
}

// slide moves each insertion or removal that could stand in several places to the last of them, and joins
// differences that touch. The same change then has the same place on both sides of a merge.
func slide(found []difference, a, b []string) []difference {
	var slid []difference
	for i, d := range found {
		if last := len(slid) - 1; last >= 0 && slid[last].End == d.Start {
			d.Start, d.ReplStart = slid[last].Start, slid[last].ReplStart
			slid = slid[:last]
		}
		limit := len(a)
		if i+1 < len(found) {
			limit = found[i+1].Start
		}
		for d.End < limit && (d.Start == d.End && b[d.ReplStart] == b[d.ReplEnd] || d.ReplStart == d.ReplEnd && a[d.Start] == a[d.End]) {
			d = difference{Start: d.Start + 1, End: d.End + 1, ReplStart: d.ReplStart + 1, ReplEnd: d.ReplEnd + 1}
		}
		slid = append(slid, d)
	}
	return slid
}
