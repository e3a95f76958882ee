package change

import "github.com/aymanbagabas/go-udiff/lcs"

// Differences compares two lists of lines or words for a person to read, so it marks as few as it can in bounded time.
// Within the library's limit its answer is the shortest. Past that, the shorter of two estimates is taken.
func Differences(a, b []string) []lcs.Diff {
	found := slide(lcs.DiffLines(a, b), a, b)
	if totalSize(found) <= searchLimit {
		return found
	}
	if other := compareShared(a, b); totalSize(other) < totalSize(found) {
		return other
	}
	return found
}

func totalSize(found []difference) (total int) {
	for _, d := range found {
		total += size(d)
	}
	return total
}

// compareShared sets aside the lines that only one text has, which often leaves few enough changes for the library.
func compareShared(a, b []string) (found []difference) {
	sharedA, placesA := sharedLines(a, b)
	sharedB, placesB := sharedLines(b, a)
	if len(sharedA)+len(sharedB) == len(a)+len(b) {
		return compare(a, b)
	}
	var from anchor
	keep := func(to anchor) {
		if to != from {
			found = append(found, difference{Start: from.a, End: to.a, ReplStart: from.b, ReplEnd: to.b})
		}
		from = anchor{to.a + 1, to.b + 1}
	}
	i, j := 0, 0
	for _, d := range append(Differences(sharedA, sharedB), difference{Start: len(sharedA)}) {
		for ; i < d.Start; i, j = i+1, j+1 {
			keep(anchor{placesA[i], placesB[j]})
		}
		i, j = d.End, d.ReplEnd
	}
	keep(anchor{len(a), len(b)})
	return found
}

// sharedLines returns the lines that the other text has too, with their places.
func sharedLines(lines, other []string) (shared []string, places []int) {
	inOther := onlyPlaces(other)
	for i, line := range lines {
		if _, found := inOther[line]; found {
			shared, places = append(shared, line), append(places, i)
		}
	}
	return shared, places
}
