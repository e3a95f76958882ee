package engine

import (
	"context"
	"slices"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/tasks"
)

// redoJob sends an ended job back with a person's feedback.
func (e *Engine) redoJob(ctx context.Context, id ledger.JobID, options RetryOptions) error {
	if id.N == 0 {
		return fault.Invalidf("feedback is for one job, such as %s.1, and not for a whole batch", id.Batch)
	}
	if err := validateFeedback(tasks.Verdict{Feedback: options.Feedback}); err != nil {
		return err
	}
	_, err := e.ledger.Update(ctx, id.Batch, ledger.Want{Jobs: []int{id.N}}, func(t *ledger.Txn) error {
		switch state := t.Job(id.N).State; {
		case t.Batch.Cancelled:
			return fault.Conflictf("batch %s was cancelled as a whole; retry all of it first: redraft retry %[1]s", id.Batch)
		case state == tasks.Held:
			return fault.Conflictf("job %s is held; send it back with: redraft reject %[1]s --feedback TEXT", id)
		case !state.Ended():
			return fault.Conflictf("job %s is %s; send it back once it has ended", id, state)
		}
		// The first release shows no feedback to the reviewer, and approves a repeated draft on its old verdict.
		if err := t.RequireUpgradedFleet(ctx, "feedback on an ended job"); err != nil {
			return err
		}
		if err := e.redoAfter(ctx, t, id.N); err != nil {
			return err
		}
		t.Job(id.N).Redo(putFeedback(t, id.N, options.Feedback))
		return nil
	})
	return err
}

// redoAfter prepares for a new output of job n, which has ended: the steps that used the old one begin anew,
// and those that were skipped after it wait again.
func (e *Engine) redoAfter(ctx context.Context, t *ledger.Txn, n int) error {
	plan, err := e.ledger.Plan(ctx, t.ID)
	if err != nil {
		return err
	}
	jobs := t.Batch.Jobs(t.Batch.UnitOf(n))
	if err := t.Load(ctx, jobs); err != nil {
		return err
	}
	first := slices.Index(jobs, n)
	revived := []int{first}
	for step, later := range jobs {
		if job := t.Job(later); job.State == tasks.Skipped && slices.Contains(plan.Before(step), first) {
			job.Revive()
			revived = append(revived, step)
		}
	}
	rerunAfter(t, plan, jobs, retriedSteps{revived: revived, redrafted: []int{first}})
	return nil
}
