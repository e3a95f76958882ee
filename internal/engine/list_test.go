package engine

import (
	"slices"
	"testing"
	"time"

	"github.com/redraft/redraft/tasks"
)

func TestBatchesThatShareATimeAreListedOnceFromAnyPlace(t *testing.T) {
	w := newWorld(t, 1)
	const count = 450
	for n := range count {
		if w.submit(tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}}}); n%7 == 0 {
			w.now = w.now.Add(time.Second)
		}
	}
	list := func(after string) (ids []string) {
		for id, err := range w.engine.ledger.Batches(t.Context(), after) {
			w.must(err)
			ids = append(ids, id)
		}
		return ids
	}
	all := list("")
	if different := len(slices.Compact(slices.Sorted(slices.Values(all)))); len(all) != count || different != count {
		t.Fatalf("got %d ids, of which %d differ, want %d", len(all), different, count)
	}
	for _, i := range []int{0, 3, 199, count - 1} {
		if rest := list(all[i]); !slices.Equal(rest, all[i+1:]) {
			t.Errorf("after batch %d come %d batches, want the other %d in order", i, len(rest), count-i-1)
		}
	}
}
