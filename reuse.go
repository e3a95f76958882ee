package redraft

import (
	"context"
	"errors"
	"fmt"

	"github.com/redraft/redraft/internal/fault"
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
