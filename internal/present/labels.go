package present

import (
	"maps"
	"slices"

	"github.com/redraft/redraft/tasks"
)

// Labels writes each label as KEY=VALUE, in the order of the keys.
func Labels(labels tasks.Labels) []string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key+"="+labels[key])
	}
	return pairs
}
