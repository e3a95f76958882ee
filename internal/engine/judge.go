package engine

import (
	"context"
	"strings"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// Judge takes a person's verdict on a held job. An attempt other than zero must be the held one.
func (e *Engine) Judge(ctx context.Context, id ledger.JobID, attempt int, verdict tasks.Verdict) error {
	switch {
	case !verdict.Approved && strings.TrimSpace(verdict.Feedback) == "":
		return fault.Invalidf("a rejection needs feedback, which tells the worker what to change")
	case len(verdict.Feedback) > spec.MaxTaskBytes:
		return fault.Invalidf("the feedback is over 4 MiB; shorten it")
	case attempt < 0:
		return fault.Invalidf("there is no attempt %d; attempts count from 1", attempt)
	}
	return e.changeJob(ctx, id, func(t *ledger.Txn, job *loop.Job) error {
		switch held := len(job.History); {
		case t.Batch.Cancelled:
			return fault.Conflictf("job %s belongs to a cancelled batch", id)
		case job.State != tasks.Held:
			return fault.Conflictf("job %s is %s; only a held job takes a person's verdict", id, job.State)
		case attempt != 0 && attempt != held:
			return fault.Conflictf("job %s now holds attempt %d, not %d; read it first: redraft status %[1]s", id, held, attempt)
		}
		texts := ledger.Texts{}
		feedback := texts.Add(id.N, len(job.History), "person", validText(verdict.Feedback))
		job.Judge(loop.Verdict{Approved: verdict.Approved, Feedback: feedback})
		t.PutTexts(texts)
		return nil
	})
}
