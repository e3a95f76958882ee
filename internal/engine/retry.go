package engine

import (
	"context"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// RetryOptions say which jobs to retry beside the failed, skipped and cancelled ones.
type RetryOptions struct {
	Rejected, Unreviewed bool
	// Feedback sends one job back to the worker, however it ended.
	Feedback string
}

// states are those in which a chosen job may be.
func (o RetryOptions) states() []tasks.State {
	states := []tasks.State{tasks.Failed, tasks.Skipped, tasks.Cancelled}
	if o.Rejected {
		states = append(states, tasks.Rejected)
	}
	if o.Unreviewed {
		states = append(states, tasks.Completed)
	}
	return states
}

func (o RetryOptions) choose(job *loop.Job) bool {
	return slices.Contains(o.states(), job.State) && (job.State != tasks.Completed || job.Unreviewed())
}

// Retry runs the chosen jobs of a batch again, or one such job, from the last stored stage. A rejected job
// gets a new set of attempts, and an unreviewed one its review.
func (e *Engine) Retry(ctx context.Context, id ledger.JobID, options RetryOptions) error {
	// A cancel that was cut short must be carried out before it is undone.
	if err := e.Advance(ctx, id.Batch); err != nil {
		return err
	}
	retry := e.retryBatch
	if options.Feedback != "" {
		retry = e.redoJob
	} else if id.N > 0 {
		retry = e.retryJob
	}
	if err := retry(ctx, id, options); err != nil {
		return err
	}
	return e.Resume(ctx, id.Batch, Limits{})
}

func (e *Engine) retryJob(ctx context.Context, id ledger.JobID, options RetryOptions) error {
	_, err := e.ledger.Update(ctx, id.Batch, ledger.Want{Jobs: []int{id.N}}, func(t *ledger.Txn) error {
		switch state := t.Job(id.N).State; {
		case t.Batch.Cancelled:
			return fault.Conflictf("batch %s was cancelled as a whole; retry all of it: redraft retry %[1]s", id.Batch)
		case t.Job(id.N).Unreviewed() && !options.Unreviewed:
			return fault.Conflictf("job %s is completed; have it reviewed with: redraft retry --unreviewed %[1]s", id)
		case state == tasks.Rejected && !options.Rejected:
			return fault.Conflictf("job %s was rejected; give it new attempts with: redraft retry --rejected %[1]s", id)
		case !options.choose(t.Job(id.N)):
			return fault.Conflictf("job %s is %s, so there is nothing to retry", id, state)
		}
		return e.revive(ctx, t, t.Batch.UnitOf(id.N), func(n int) bool { return n == id.N || t.Job(n).State == tasks.Skipped })
	})
	return err
}

// retryBatch passes over the jobs once, in order, so one that fails again meanwhile is left failed.
func (e *Engine) retryBatch(ctx context.Context, id ledger.JobID, options RetryOptions) error {
	for after, more, size := 0, true, jobsPerCommit; more; {
		var last, tries int
		_, err := e.ledger.Update(ctx, id.Batch, ledger.Want{}, func(t *ledger.Txn) error {
			// On a running batch a long update loses to every release, so it shrinks until it gets through.
			if tries++; tries > 1 {
				size = max(size/2, 1)
			}
			if after == 0 && t.Batch.Cancelled {
				t.Batch.Cancelled, t.Batch.Finished = false, time.Time{}
			}
			units, err := e.unitsIn(ctx, t, options.states(), after, max(size/t.Batch.Width, 1))
			more = len(units) > 0 && !t.Batch.Cancelled
			if err != nil || !more {
				return err
			}
			if err := t.Load(ctx, t.Batch.Jobs(units...)); err != nil {
				return err
			}
			for _, unit := range units {
				if err := e.revive(ctx, t, unit, func(n int) bool { return options.choose(t.Job(n)) }); err != nil {
					return err
				}
				last = (unit + 1) * t.Batch.Width
			}
			return nil
		})
		if err != nil {
			return err
		}
		after, size = last, min(2*size, jobsPerCommit)
	}
	return nil
}

// unitsIn returns up to limit of the first units past a job that have a job in one of the states.
func (e *Engine) unitsIn(ctx context.Context, t *ledger.Txn, states []tasks.State, after, limit int) ([]int, error) {
	var jobs []int
	for _, state := range states {
		found, err := e.ledger.InState(ctx, t.ID, state, after, limit)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, found...)
	}
	slices.Sort(jobs)
	var units []int
	for _, n := range jobs[:min(limit, len(jobs))] {
		units = append(units, t.Batch.UnitOf(n))
	}
	return slices.Compact(units), nil
}

// revive makes the chosen jobs of a unit wait again, and restarts the steps that used their output.
func (e *Engine) revive(ctx context.Context, t *ledger.Txn, unit int, chosen func(n int) bool) error {
	plan, err := e.ledger.Plan(ctx, t.ID)
	if err != nil {
		return err
	}
	jobs := t.Batch.Jobs(unit)
	if err := t.Load(ctx, jobs); err != nil {
		return err
	}
	var revived, rejected, unreviewed []int
	for step, n := range jobs {
		switch job := t.Job(n); {
		case !chosen(n):
		case job.Unreviewed():
			job.RequireReview()
			unreviewed = append(unreviewed, step)
		default:
			if job.State == tasks.Rejected {
				rejected = append(rejected, step)
			}
			job.Revive()
			revived = append(revived, step)
		}
	}
	if len(revived)+len(unreviewed) > 0 {
		rerunAfter(t, plan, jobs, retriedSteps{revived: revived, redrafted: rejected, unreviewed: unreviewed})
	}
	return nil
}

// retriedSteps are the steps of one unit that go on after they had ended.
type retriedSteps struct {
	// redrafted are those of revived that are sure to get a new draft.
	revived, redrafted, unreviewed []int
}

// rerunAfter takes the numbers of one unit's jobs, and has those that build on the retried steps wait for them.
func rerunAfter(t *ledger.Txn, plan *ledger.Plan, jobs []int, retried retriedSteps) {
	for _, step := range plan.Graph().Rerun(retried.unreviewed) {
		t.Job(jobs[step]).Reopen()
	}
	rerun, redrafted := plan.Graph().Rerun(retried.revived), plan.Graph().Rerun(retried.redrafted)
	for _, step := range rerun {
		uses := func(steps []int) bool {
			return slices.ContainsFunc(plan.Graph().Inputs(step), func(input int) bool { return slices.Contains(steps, input) })
		}
		switch job := t.Job(jobs[step]); {
		case !uses(rerun):
		case uses(redrafted) || job.Newest() == nil:
			job.Restart()
		default: // Its input may come out the same.
			job.Reopen()
		}
	}
	for step, n := range jobs { // A step is also built on the files of steps whose output it was not shown.
		isRedone := func(earlier int) bool {
			return slices.Contains(retried.revived, earlier) || slices.Contains(retried.unreviewed, earlier)
		}
		if t.ChangesFiles(plan) && slices.ContainsFunc(plan.Before(step), isRedone) {
			t.Job(n).Reopen()
		}
	}
	t.Batch.Finished = time.Time{}
	t.Touch()
}
