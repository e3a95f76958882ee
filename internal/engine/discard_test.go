package engine

import (
	"context"
	"errors"
	"maps"
	"testing"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/queue"
	"github.com/redraft/redraft/tasks"
)

func (w *world) Discard(_ context.Context, batch string, _ []ledger.Lane) error {
	maps.DeleteFunc(w.pending, func(_ string, task queue.Delivery) bool { return task.Job.Batch == batch })
	return nil
}

func TestOnlyADeleteThatIsAllowedClearsTheQueue(t *testing.T) {
	w := newWorld(t, 1)
	w.submit(tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}}})
	if err := w.engine.Delete(t.Context(), w.batch); !errors.Is(err, fault.ErrConflict) || len(w.pending) != 1 {
		t.Errorf("deleting a running batch gave %v, and left %d deliveries of 1", err, len(w.pending))
	}
	w.must(w.engine.Cancel(t.Context(), ledger.JobID{Batch: w.batch}))
	if w.must(w.engine.Delete(t.Context(), w.batch)); len(w.pending) != 0 {
		t.Errorf("the delete left %v", w.pending)
	}
}
