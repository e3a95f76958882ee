package engine

import (
	"context"
	"regexp"
	"strings"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/textutil"
	"github.com/redraft/redraft/tasks"
)

// Seen names the draft that a person read. A zero field matches any draft.
type Seen struct {
	Attempt int
	// Digest is the draft's digest, or its start. Unlike the attempt's number, it cannot come to mean
	// another text when the store loses writes.
	Digest string
}

var digestPrefix = regexp.MustCompile(`^[0-9a-fA-F]{8,64}$`)

// Judge takes a person's verdict on a held job, unless it holds another draft than was seen.
func (e *Engine) Judge(ctx context.Context, id ledger.JobID, seen Seen, verdict tasks.Verdict) error {
	switch {
	case !verdict.Approved && strings.TrimSpace(verdict.Feedback) == "":
		return fault.Invalidf("a rejection needs feedback, which tells the worker what to change")
	case len(verdict.Feedback) > spec.MaxTaskBytes:
		return fault.Invalidf("the feedback is over 4 MiB; shorten it")
	case seen.Attempt < 0:
		return fault.Invalidf("there is no attempt %d; attempts count from 1", seen.Attempt)
	case seen.Digest != "" && !digestPrefix.MatchString(seen.Digest):
		return fault.Invalidf("%.80q is no digest; give the draft's digest, or at least its first 8 hex digits", seen.Digest)
	}
	return e.changeJob(ctx, id, func(t *ledger.Txn, job *loop.Job) error {
		switch held := len(job.History); {
		case t.Batch.Cancelled:
			return fault.Conflictf("job %s belongs to a cancelled batch", id)
		case job.State != tasks.Held:
			return fault.Conflictf("job %s is %s; only a held job takes a person's verdict", id, job.State)
		case seen.Attempt != 0 && seen.Attempt != held:
			return fault.Conflictf("job %s now holds attempt %d, not %d; read it first: redraft status %[1]s", id, held, seen.Attempt)
		case !strings.HasPrefix(job.History[held-1].Digest, strings.ToLower(seen.Digest)):
			return fault.Conflictf("job %s holds another text than the one with digest %s; read it first: redraft status %[1]s", id, seen.Digest)
		}
		texts := loop.Texts{}
		feedback := texts.Add(id.N, len(job.History), "person", textutil.Valid(verdict.Feedback))
		job.Judge(loop.Verdict{Approved: verdict.Approved, Feedback: feedback})
		t.PutTexts(texts)
		return nil
	})
}
