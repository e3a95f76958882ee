package redraft

import (
	"cmp"
	"context"

	"github.com/redraft/redraft/internal/engine"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/submit"
	"github.com/redraft/redraft/tasks"
)

// Enqueue stores all of a submission or none of it, and returns at once. Some process must
// [Client.Work] for its jobs to run.
func (c *Client) Enqueue(ctx context.Context, submission tasks.Submission) (tasks.Batch, error) {
	return c.submit(ctx, submission, func(ledger.Demand) error { return nil })
}

// submit stores a new batch, if confirm agrees, or finds the earlier one that the submission repeats.
func (c *Client) submit(ctx context.Context, submission tasks.Submission, confirm func(ledger.Demand) error) (tasks.Batch, error) {
	b, err := c.connect(ctx)
	if err != nil {
		return tasks.Batch{}, err
	}
	b.warnOfRisks(ctx)
	if submission.Reuse, err = c.resolveReuse(ctx, submission.Reuse); err != nil {
		return tasks.Batch{}, err
	}
	id, existing, err := submit.Store(ctx, b.ledger, submission, confirm, submit.Reuse{Models: c.expectedModel, Hint: c.reuseHint(submission)})
	switch {
	case err != nil:
		return tasks.Batch{}, err
	case existing && submission.Key == "":
		err = b.continueBatch(ctx, id, submission)
	default:
		_ = b.engine.Advance(ctx, id) // If this fails, the sweeper advances it.
	}
	// The batch exists, so the caller gets its id whatever else fails.
	batch, readErr := b.view.Batch(context.WithoutCancel(ctx), id)
	if readErr != nil {
		batch = tasks.Batch{ID: id, State: tasks.BatchRunning}
	} else if existing && err == nil {
		b.warnOfIgnored(submission, batch)
	}
	batch.Existing = existing
	return batch, err
}

// continueBatch resumes an unfinished batch of the same tasks, with the submission's name, labels and limits.
func (b *backend) continueBatch(ctx context.Context, id string, s tasks.Submission) error {
	if err := b.ledger.Relabel(ctx, id, s.Name, s.Labels); err != nil {
		return err
	}
	return b.engine.Resume(ctx, id, engine.Limits{Budget: s.Budget, MaxWorkers: s.MaxWorkers, PastTrial: s.First == 0})
}

// warnOfIgnored warns of each setting that a submission asked for, and that the earlier batch does not take.
func (b *backend) warnOfIgnored(s tasks.Submission, earlier tasks.Batch) {
	warn := func(what string) {
		b.log.Warn("this is an earlier batch, which keeps its own "+what, "batch", earlier.ID)
	}
	if s.Name != "" && s.Name != earlier.Name {
		warn("name")
	}
	if !spec.HasLabels(earlier.Labels, s.Labels) {
		warn("labels")
	}
	if s.Priority != "" && cmp.Or(spec.StoredPriority(s.Priority), tasks.PriorityNormal) != earlier.Priority {
		warn("priority")
	}
}
