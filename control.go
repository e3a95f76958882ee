package redraft

import (
	"context"

	"github.com/redraft/redraft/internal/engine"
	"github.com/redraft/redraft/internal/fault"
)

// ResumeOptions are for [Client.Resume].
type ResumeOptions struct {
	// Budget, if above zero, becomes the batch's new total in dollars.
	Budget float64
}

// Resume requeues the jobs that were paused for a key, a login or the budget, and starts the rest of a batch whose trial
// has ended. It does not wait: follow it with [Client.Wait].
func (c *Client) Resume(ctx context.Context, id string, options ResumeOptions) error {
	b, found, err := c.find(ctx, id)
	if err != nil {
		return err
	}
	return b.engine.Resume(ctx, found.Batch, engine.Limits{Budget: options.Budget, PastTrial: true})
}

// RetryOptions are for [Client.Retry].
type RetryOptions struct {
	// Rejected also gives rejected jobs a new set of attempts.
	Rejected bool
	// Unreviewed also has the results that a spot check left out reviewed after all. Steps that used one
	// run again only if it changes.
	Unreviewed bool
	// Feedback sends one job back to the worker, however it ended, with one more attempt. The worker and
	// the reviewer both see it, and a spot check does not leave the new draft out.
	Feedback string
}

// Retry runs a batch's failed, skipped and cancelled jobs again, or one such job, each from its last
// stored stage. Steps that used a retried step's output run again too. Retry does not wait.
func (c *Client) Retry(ctx context.Context, id string, options RetryOptions) error {
	b, found, err := c.find(ctx, id)
	if err != nil {
		return err
	}
	return b.engine.Retry(ctx, found, engine.RetryOptions(options))
}

// Cancel stops a batch or a job. Calls in flight are cut off within about two seconds; a reply that
// still arrives adds to the cost and changes nothing else. What has ended stays as it is.
func (c *Client) Cancel(ctx context.Context, id string) error {
	b, found, err := c.find(ctx, id)
	if err != nil {
		return err
	}
	return b.engine.Cancel(ctx, found)
}

// Delete removes a finished batch, with any of its prompts that are still in a queue, and frees its key.
func (c *Client) Delete(ctx context.Context, id string) error {
	b, found, err := c.find(ctx, id)
	if err != nil {
		return err
	}
	if found.N > 0 {
		return fault.Invalidf("%s is a job; only a whole batch can be deleted", found)
	}
	return b.engine.Delete(ctx, found.Batch)
}
