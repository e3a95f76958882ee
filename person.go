package redraft

import (
	"context"

	"github.com/redraft/redraft/internal/engine"
	"github.com/redraft/redraft/tasks"
)

// Approve gives a person's approval to a held job. Pass the attempt that the person saw, and a newer
// draft is refused with [ErrConflict]; zero approves whichever is held.
func (c *Client) Approve(ctx context.Context, id string, attempt int) error {
	return c.Judge(ctx, id, JudgeOptions{Approved: true, Attempt: attempt})
}

// Reject sends a held job back to the worker with feedback, and grants it one more attempt. The
// attempt is as for [Client.Approve].
func (c *Client) Reject(ctx context.Context, id string, attempt int, feedback string) error {
	return c.Judge(ctx, id, JudgeOptions{Feedback: feedback, Attempt: attempt})
}

// JudgeOptions are for [Client.Judge].
type JudgeOptions struct {
	// Approved approves the draft. Otherwise it is rejected, which needs Feedback.
	Approved bool
	Feedback string
	// Digest is the [tasks.Attempt.Digest] of the draft that the person saw, or at least its first 8
	// digits. Empty matches any draft.
	Digest string
	// Attempt is the number of that draft. Zero matches any.
	Attempt int
}

// Judge is [Client.Approve] or [Client.Reject] for one exact text: if the job holds another, the
// error is [ErrConflict]. Prefer it to those, since after Redis has lost writes an attempt's number
// can belong to a draft that the person never saw.
func (c *Client) Judge(ctx context.Context, id string, options JudgeOptions) error {
	b, job, err := c.findJob(ctx, id)
	if err != nil {
		return err
	}
	seen := engine.Seen{Attempt: options.Attempt, Digest: options.Digest}
	return b.engine.Judge(ctx, job, seen, tasks.Verdict{Approved: options.Approved, Feedback: options.Feedback})
}

// EditOptions are for [Client.Edit].
type EditOptions struct {
	// Text takes the place of the draft, and gets its line ends. For a job with output_files it is what a
	// worker would reply: whole files, edits or a diff.
	Text string
	// Digest and Attempt name the draft that the person saw, as in [JudgeOptions].
	Digest  string
	Attempt int
}

// Edit approves a held or rejected job with a person's own text, as a new attempt whose model is
// [tasks.Person]. No model is called, but the schema and the check still apply. If the text fails one, that
// is no error: the job is held, and its Feedback says why. Edit does not wait for the check.
func (c *Client) Edit(ctx context.Context, id string, options EditOptions) error {
	b, job, err := c.findJob(ctx, id)
	if err != nil {
		return err
	}
	return b.engine.Edit(ctx, job, engine.Seen{Attempt: options.Attempt, Digest: options.Digest}, options.Text)
}

// PrepareEdit returns the present draft of a held or rejected job, with its digest and attempt. Have a person change the
// Text, and pass the options to [Client.Edit]. With output_files, Text has each changed file whole.
func (c *Client) PrepareEdit(ctx context.Context, id string) (EditOptions, error) {
	b, job, err := c.findJob(ctx, id)
	if err != nil {
		return EditOptions{}, err
	}
	text, seen, err := b.engine.Editable(ctx, job)
	return EditOptions{Text: text, Digest: seen.Digest, Attempt: seen.Attempt}, err
}

// Held returns the job id and digest of each draft that waits for a person, in input order, for [Client.ApproveAll].
func (c *Client) Held(ctx context.Context, id string) ([]tasks.Draft, error) {
	b, batch, err := c.findBatch(ctx, id)
	if err != nil {
		return nil, err
	}
	return b.engine.Held(ctx, batch)
}

// ApproveAll approves the drafts of a batch that a person saw, and no others. A job that holds another
// text by now, or is no longer held, is listed as refused. After an error, the result counts the approvals
// that were stored before it.
func (c *Client) ApproveAll(ctx context.Context, id string, seen []tasks.Draft) (tasks.Approvals, error) {
	b, batch, err := c.findBatch(ctx, id)
	if err != nil {
		return tasks.Approvals{}, err
	}
	return b.engine.ApproveAll(ctx, batch, seen)
}
