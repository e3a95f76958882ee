package tree

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	maxBytes = 256 << 20
	maxFiles = 100_000

	shrinkAdvice = "add what the work does not need to .gitignore, or choose a smaller folder"
)

func tooManyFiles(seen []Entry) error {
	counts := map[string]int64{}
	for _, entry := range seen {
		counts[topLevel(entry.Path)]++
	}
	return fmt.Errorf("it has over %s files; of the first that were counted, the most are in %s; %s",
		humanize.Comma(maxFiles), largest(counts, humanize.Comma), shrinkAdvice)
}

func checkSize(entries []Entry) error {
	var total int64
	sizes := map[string]int64{}
	for _, entry := range entries {
		total += entry.Size
		sizes[topLevel(entry.Path)] += entry.Size
	}
	if total <= maxBytes {
		return nil
	}
	size := func(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
	return fmt.Errorf("it holds %s, and the limit is %s; the largest parts are %s; %s",
		size(total), size(maxBytes), largest(sizes, size), shrinkAdvice)
}

// topLevel returns a path's first folder with its slash, or the path if it is in none.
func topLevel(path string) string { return strings.SplitAfterN(path, "/", 2)[0] }

// largest names the three parts with the highest amounts.
func largest(amounts map[string]int64, format func(int64) string) string {
	names := slices.SortedFunc(maps.Keys(amounts), func(a, b string) int {
		return cmp.Or(cmp.Compare(amounts[b], amounts[a]), cmp.Compare(a, b))
	})
	names = names[:min(3, len(names))]
	for i, name := range names {
		names[i] = fmt.Sprintf("%q (%s)", name, format(amounts[name]))
	}
	return strings.Join(names, ", ")
}
