package engine

import (
	"context"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/textutil"
)

// A SendBack asks for another attempt at a change that was left out of a folder.
type SendBack struct {
	// Changes names the draft that was left out. A job that has moved on from it is left alone.
	Changes loop.Text
	Reason  string
	// Tree is the stored copy of the folder, and InTree lists the jobs whose changes it holds.
	Tree   string
	InTree []int
	// WithinRetries leaves alone a job that has been sent back max_retries times.
	WithinRetries bool
}

const earlierStepRedone = "An earlier step has been done again, and the project has changed since this step began."

// SendBack gives a job one more attempt, and restarts the steps that wait for it from the same tree. It reports
// whether it did. The jobs of a cancelled batch stay as they are.
func (e *Engine) SendBack(ctx context.Context, id ledger.JobID, request SendBack) (sent bool, err error) {
	plan, err := e.ledger.Plan(ctx, id.Batch)
	if err != nil {
		return false, err
	}
	_, err = e.ledger.Update(ctx, id.Batch, ledger.Want{}, func(t *ledger.Txn) error {
		unit := t.Batch.Jobs(t.Batch.UnitOf(id.N))
		if err := t.Load(ctx, unit); err != nil {
			return err
		}
		job := t.Job(id.N)
		sent = !t.Batch.Cancelled && job.State.Succeeded() && job.Best().Changes == request.Changes &&
			(job.MaySendBack() || !request.WithinRetries)
		if sent {
			sendBack(t, plan, unit, slices.Index(unit, id.N), request)
		}
		return nil
	})
	if err != nil || !sent {
		return false, err
	}
	return true, e.Advance(ctx, id.Batch)
}

// sendBack takes the numbers of one unit's jobs, and the step to send back.
func sendBack(t *ledger.Txn, plan *ledger.Plan, unit []int, first int, request SendBack) {
	texts := loop.Texts{}
	for step, n := range unit {
		job, before := t.Job(n), plan.Before(step)
		if step != first && !slices.Contains(before, first) {
			continue
		}
		rebase := loop.Rebase{Tree: request.Tree, Applied: slices.DeleteFunc(before, func(earlier int) bool {
			return !slices.Contains(request.InTree, unit[earlier]) || !t.Job(unit[earlier]).State.Succeeded()
		})}
		if best := job.Best(); best != nil {
			rebase.Draft, rebase.Changes = best.Draft, best.Changes
		}
		if step == first {
			rebase.Reason = texts.Add(n, len(job.History), "left-out", textutil.Valid(request.Reason))
			job.SendBack(rebase)
		} else {
			rebase.Reason = texts.Add(n, len(job.History), "left-out", earlierStepRedone)
			job.RestartFrom(rebase)
		}
	}
	t.PutTexts(texts)
	t.Batch.Finished = time.Time{}
	t.Touch()
}
