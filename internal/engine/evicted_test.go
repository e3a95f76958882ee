package engine

import (
	"slices"
	"testing"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/tasks"
)

func TestABatchCanBeRemovedWhateverWasEvicted(t *testing.T) {
	for name, evict := range map[string]func(*memStore){
		"counters": func(m *memStore) { clear(m.counters) },
		"indexes":  func(m *memStore) { clear(m.indexes) },
		"records":  func(m *memStore) { clear(m.records) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1)
			w.submit(tasks.Submission{Tasks: slices.Repeat([]tasks.Spec{{Task: "x"}}, 10)})
			evict(w.store)
			if err := w.engine.Cancel(t.Context(), ledger.JobID{Batch: w.batch}); name != "records" {
				w.must(err)
				if counters := w.read().Counters; counters.Active() != 0 || counters.In(tasks.Cancelled) == 0 {
					t.Errorf("after the cancel, the counters are %v", counters)
				}
			}
			w.must(w.engine.ledger.Delete(t.Context(), w.batch))
			for id := range w.engine.ledger.Batches(t.Context(), "") {
				t.Errorf("%s is still listed", id)
			}
		})
	}
}
