package engine

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/tasks"
)

const keep = time.Hour

func (w *world) cancelBatch() { w.must(w.engine.Cancel(w.Context(), ledger.JobID{Batch: w.batch})) }

func (w *world) retryAll() {
	w.must(w.engine.Retry(w.Context(), ledger.JobID{Batch: w.batch}, RetryOptions{}))
}

// keptAfter lets time pass, makes one round of expiry, and reports whether the batch is still there.
func (w *world) keptAfter(d time.Duration) bool {
	w.now = w.now.Add(d)
	w.must(w.engine.expireDue(w.Context(), keep))
	_, err := w.view.Batch(w.Context(), w.batch)
	if !errors.Is(err, fault.ErrNotFound) {
		w.must(err)
	}
	return err == nil
}

func TestTheTimeToKeepCountsFromTheLastFinish(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}}})
	if !w.keptAfter(2 * keep) {
		t.Fatal("an unfinished batch was deleted")
	}
	if w.cancelBatch(); !w.keptAfter(keep - time.Second) {
		t.Fatal("it was deleted early")
	}
	w.retryAll()
	if w.cancelBatch(); !w.keptAfter(keep - time.Second) {
		t.Fatal("the retry did not start the time anew")
	}
	if w.keptAfter(2*time.Second) || len(w.pending) > 0 {
		t.Errorf("it is still there, or left the deliveries %v", w.pending)
	}
}

func TestARetryBeatsAnExpiryUnderWay(t *testing.T) {
	for _, finishesAgain := range []bool{false, true} {
		w := worldWith(t, tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}}})
		w.cancelBatch()
		raced := false
		w.race(func() {
			if w.retryAll(); finishesAgain {
				w.cancelBatch()
			}
			raced = true
		})
		if kept := w.keptAfter(2 * keep); !kept || !raced {
			t.Errorf("with finishesAgain %t: kept is %t, and raced %t", finishesAgain, kept, raced)
		}
	}
}

func TestExpiryLooksOnlyAtOldBatchesAndTakesThemAll(t *testing.T) {
	w := newWorld(t, 1)
	finishOne := func() string {
		w.now = w.now.Add(time.Second)
		w.submit(tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}}})
		w.cancelBatch()
		return w.batch
	}
	const old = 210 // More than a page of the list.
	for range old {
		finishOne()
	}
	w.now = w.now.Add(2 * keep)
	recent := finishOne()

	seen := 0
	for _, err := range w.engine.ledger.SubmittedBefore(t.Context(), w.now.Add(-keep)) {
		w.must(err)
		seen++
	}
	w.keptAfter(0)
	var left []string
	for batch, err := range w.engine.ledger.Batches(t.Context(), "") {
		w.must(err)
		left = append(left, batch)
	}
	if seen != old || !slices.Equal(left, []string{recent}) {
		t.Errorf("it would look at %d batches of %d that are old, and left %v", seen, old, left)
	}
}
