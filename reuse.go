package redraft

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/reuse"
	"github.com/redraft/redraft/internal/submit"
	"github.com/redraft/redraft/tasks"
)

// resolveReuse turns what a user wrote for the batch to reuse into its id.
func (c *Client) resolveReuse(ctx context.Context, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	_, id, err := c.find(ctx, text)
	switch {
	case errors.Is(err, fault.ErrNotFound):
		return "", fault.Invalidf("reuse: %s", err.Error())
	case err == nil && id.N > 0:
		return "", fault.Invalidf("reuse: %s is a job; name its batch, %s", id, id.Batch)
	}
	return id.Batch, err
}

// expectedModel implements [reuse.Models]. On Redis other processes choose the defaults and the providers of
// bare names, so only what the task or this process's settings spell out is known.
func (c *Client) expectedModel(stage tasks.Stage, name string) string {
	if c.local() {
		if target, err := c.parts.Models.Target(stage, name); err == nil {
			return target.String()
		}
	}
	setting := c.parts.Models.For(stage).Model
	if stage == tasks.StageReview && setting == provider.DefaultReviewer {
		setting = "" // This process has it even if nobody set it.
	}
	return reuse.AsWritten(cmp.Or(name, setting))
}

// reuseHint returns the warning for a local run that pays for what the last batch holds. Other
// submissions get none: on Redis the last batch may be anyone's.
func (c *Client) reuseHint(submission tasks.Submission) submit.Hint {
	if !c.local() || !submission.Continue || submission.Reuse != "" {
		return nil
	}
	return func(batch string, jobs int) {
		c.config.Logger.Warn(fmt.Sprintf("the last batch has drafts for %d of these jobs; "+
			"to pay only for what changed, press Ctrl-C and add --reuse %s", jobs, batch))
	}
}
