package engine

import (
	"context"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// Cancel ends a job, or every job of a batch that has not ended. A call in flight is cut off at the
// next renewal of its lease.
func (e *Engine) Cancel(ctx context.Context, id ledger.JobID) error {
	_ = e.ReportState(ctx, id.Batch) // A full store may refuse the event, and must still take the cancel.
	if id.N > 0 {
		return e.changeJob(ctx, id, func(_ *ledger.Txn, job *loop.Job) error {
			job.Cancel()
			return nil
		})
	}
	_, err := e.ledger.Update(ctx, id.Batch, ledger.Want{Counters: true}, func(t *ledger.Txn) error {
		t.Batch.Cancelled = t.Batch.Cancelled || t.Miscounted() || !t.Counters.Finished(&t.Batch)
		return nil
	})
	if err != nil {
		return err
	}
	return e.Advance(ctx, id.Batch)
}

// cancelsPerCommit keeps a commit within the local store's reserve for a full disk, though each job may be on a
// page of its own.
const cancelsPerCommit = 64

// cancelSome reports [errOutOfStep] if the indexes list no job to cancel.
func (e *Engine) cancelSome(ctx context.Context, t *ledger.Txn) (more bool, err error) {
	for _, state := range []tasks.State{tasks.Queued, tasks.Held, tasks.Waiting} {
		open, err := e.ledger.InState(ctx, t.ID, state, 0, cancelsPerCommit)
		if err == nil {
			err = t.Load(ctx, open)
		}
		if err != nil {
			return false, err
		}
		for _, n := range open {
			more = more || t.Damaged(n) || !t.Job(n).State.Ended()
			t.Job(n).Cancel()
		}
		if more {
			t.Touch() // A retry must not lift the cancel between the read and this commit.
			return true, nil
		}
	}
	return false, errOutOfStep
}
