package queue

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/redraft/redraft/tasks"
)

// A rival is a batch that never runs out of jobs.
type rival struct {
	priority tasks.Priority
	// window is its max_workers, and takes is how long its calls are.
	window, takes int
	// share is the part of the slots' time that it should get.
	share float64
}

// compete plays the rule on a clock of its own, and returns the share of the slots' time that each rival got.
func compete(size int, rivals []rival) []float64 {
	const ticks = 5000
	type call struct {
		rival, ends int
		giveBack    func(stalled bool)
	}
	s, shares := newSlots(size), make([]float64, len(rivals))
	var backlogs []*backlog
	for i, r := range rivals {
		backlogs = append(backlogs, &backlog{batch: fmt.Sprint(i), priority: r.priority, length: cmp.Or(r.window, 2*size)})
	}
	waiting, calls := slices.Clone(backlogs), []call{}
	for now := range ticks {
		calls = slices.DeleteFunc(calls, func(c call) bool {
			if c.ends == now {
				c.giveBack(false)
				backlogs[c.rival].length++
			}
			return c.ends == now
		})
		for _, chosen := range s.choose(waiting, size) {
			i := slices.Index(backlogs, chosen)
			calls = append(calls, call{i, now + cmp.Or(rivals[i].takes, 5), s.take(chosen.batch, chosen.priority)})
		}
		for _, c := range calls {
			shares[c.rival] += 1 / float64(ticks*size)
		}
	}
	return shares
}

func TestBatchesShareTheSlots(t *testing.T) {
	const high, low = tasks.PriorityHigh, tasks.PriorityLow
	for name, c := range map[string]struct {
		sizes  []int
		rivals []rival
	}{
		"a low batch alone":     {[]int{1, 8}, []rival{{priority: low, share: 1}}},
		"equals of any width":   {[]int{1, 3, 8}, []rival{{window: 1000, share: 0.5}, {window: 4, share: 0.5}}},
		"long and short calls":  {[]int{2, 8}, []rival{{takes: 100, share: 0.5}, {takes: 1, share: 0.5}}},
		"more than the slots":   {[]int{1, 4}, slices.Repeat([]rival{{share: 0.1}}, 10)},
		"too narrow for a half": {[]int{8}, []rival{{window: 1, share: 0.125}, {share: 0.4375}, {share: 0.4375}}},
		"high and normal":       {[]int{1, 4, 16, 100}, []rival{{window: 1000, share: 0.1}, {priority: high, share: 0.9}}},
		"normal and low":        {[]int{1, 8}, []rival{{priority: low, share: 0.1}, {share: 0.9}}},
		"high and low":          {[]int{1, 8}, []rival{{priority: low, share: 0.1}, {priority: high, share: 0.9}}},
		"all three":             {[]int{1, 8, 20}, []rival{{priority: low, share: 0.1}, {share: 0.1}, {priority: high, share: 0.8}}},
		"high among many":       {[]int{8}, append(slices.Repeat([]rival{{share: 0.002}}, 50), rival{priority: high, share: 0.9})},
		"low with long calls":   {[]int{20}, []rival{{priority: low, takes: 100, share: 0.1}, {takes: 1, share: 0.9}}},
		"high and narrow":       {[]int{8}, []rival{{share: 0.75}, {priority: high, window: 2, share: 0.25}}},
	} {
		for _, size := range c.sizes {
			used := 0.0
			for i, got := range compete(size, c.rivals) {
				if used += got; math.Abs(got-c.rivals[i].share) > 0.02 || got == 0 {
					t.Errorf("%s, %d slots: batch %d got %.3f of them, want %.3f", name, size, i, got, c.rivals[i].share)
				}
			}
			if used < 0.9999 {
				t.Errorf("%s, %d slots: only %.4f of them were used", name, size, used)
			}
		}
	}
}
