package engine

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

func (w *world) due(in time.Duration, limit int) []ledger.JobID {
	due, err := w.engine.ledger.Due(w.Context(), w.now.Add(in), limit)
	w.must(err)
	return slices.Concat(due.Urgent, due.Batches, due.Sent)
}

func TestALapsedLeaseGoesBeforeALongQueue(t *testing.T) {
	w := newWorld(t, 1)
	w.submit(tasks.Submission{Tasks: slices.Repeat([]tasks.Spec{{Task: "x"}}, 50), MaxWorkers: 50})
	w.deliver()
	if due := w.due(loop.LeaseTime, 5); due[0] != w.calls[0].claim.id {
		t.Errorf("%s has lapsed, and the sweeper begins with %v", w.calls[0].claim.id, due)
	}
}

func TestABatchAtRestIsLeftAloneUntilAJobChanges(t *testing.T) {
	w := newWorld(t, 1)
	w.submit(tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}}})
	before := w.read()
	w.sweep(ledger.Revisit)
	batch := ledger.JobID{Batch: w.batch}
	if !w.read().Same(before) || slices.Contains(w.due(longestPutOff-time.Second, 5), batch) {
		t.Error("a look that found nothing to do rewrote the batch, or is soon repeated")
	}

	// A process ends the job, and dies before it can advance the batch.
	_, err := w.engine.ledger.Update(t.Context(), w.batch, ledger.Want{Jobs: []int{1}}, func(t *ledger.Txn) error {
		t.Job(1).Cancel()
		return nil
	})
	w.must(err)
	if w.sweep(ledger.Revisit); w.read().Batch.Finished.IsZero() {
		t.Error("the sweeper did not finish the batch")
	}
}

func TestLargeInputsAreReadAFewAtATimeAndStayOutOfTasks(t *testing.T) {
	w := newWorld(t, 1)
	w.submit(tasks.Submission{Tasks: slices.Repeat([]tasks.Spec{{Task: strings.Repeat("x", bytesPerCommit/3)}}, 6), MaxWorkers: 1})
	_, err := w.engine.ledger.Update(t.Context(), w.batch, ledger.Want{}, func(t *ledger.Txn) error {
		t.Batch.MaxWorkers = 6
		return nil
	})
	w.must(err)
	more, err := w.engine.advanceOnce(t.Context(), w.batch, 0)
	if w.must(err); !more || len(w.pending) != 3 {
		t.Errorf("one commit brought the queue from 1 job to %d, want 3 and more to come", len(w.pending))
	}
	for _, task := range w.pending {
		if len(task.Texts) > 0 {
			t.Errorf("the task of %s carries its input", task.Job)
		}
	}
}
