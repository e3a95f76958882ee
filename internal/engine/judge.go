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

func (s Seen) validate() error {
	switch {
	case s.Attempt < 0:
		return fault.Invalidf("there is no attempt %d; attempts count from 1", s.Attempt)
	case s.Digest != "" && !digestPrefix.MatchString(s.Digest):
		return fault.Invalidf("%.80q is no digest; give the draft's digest, or at least its first 8 hex digits", s.Digest)
	}
	return nil
}

// requireNewest refuses a job whose newest draft is not the one that was seen. The job must have one.
func (s Seen) requireNewest(id ledger.JobID, job *loop.Job) error {
	switch held := len(job.History); {
	case s.Attempt != 0 && s.Attempt != held:
		return fault.Conflictf("job %s now holds attempt %d, not %d; read it first: redraft status %[1]s", id, held, s.Attempt)
	case !strings.HasPrefix(job.Newest().Digest, strings.ToLower(s.Digest)):
		return fault.Conflictf("job %s holds another text than the one with digest %s; read it first: redraft status %[1]s", id, s.Digest)
	}
	return nil
}

// Judge takes a person's verdict on a held job, unless it holds another draft than was seen.
func (e *Engine) Judge(ctx context.Context, id ledger.JobID, seen Seen, verdict tasks.Verdict) error {
	if err := validateFeedback(verdict); err != nil {
		return err
	}
	if err := seen.validate(); err != nil {
		return err
	}
	return e.changeJob(ctx, id, func(t *ledger.Txn, _ *loop.Job) error { return judge(t, id, seen, verdict) })
}

func validateFeedback(verdict tasks.Verdict) error {
	switch {
	case !verdict.Approved && strings.TrimSpace(verdict.Feedback) == "":
		return fault.Invalidf("a rejection needs feedback, which tells the worker what to change")
	case len(verdict.Feedback) > spec.MaxTaskBytes:
		return fault.Invalidf("the feedback is over 4 MiB; shorten it")
	}
	return nil
}

// judge changes nothing if it returns an error.
func judge(t *ledger.Txn, id ledger.JobID, seen Seen, verdict tasks.Verdict) error {
	job := t.Job(id.N)
	switch {
	case t.Batch.Cancelled:
		return fault.Conflictf("job %s belongs to a cancelled batch", id)
	case job.State.Ended() && !verdict.Approved:
		return fault.Conflictf("job %s is %s, not held; send it back with: redraft retry %[1]s --feedback TEXT", id, job.State)
	case job.State != tasks.Held:
		return fault.Conflictf("job %s is %s; only a held job takes a person's verdict", id, job.State)
	}
	if err := seen.requireNewest(id, job); err != nil {
		return err
	}
	if verdict.Approved && job.Newest().FailedEdit() {
		return fault.Conflictf("job %s holds an edit that did not pass; mend it with: redraft approve %[1]s --edit", id)
	}
	job.Judge(loop.Verdict{Approved: verdict.Approved, Feedback: putFeedback(t, id.N, verdict.Feedback)})
	return nil
}

// putFeedback stores what a person said of job n.
func putFeedback(t *ledger.Txn, n int, feedback string) loop.Text {
	texts := loop.Texts{}
	stored := texts.Add(n, len(t.Job(n).History), "person", textutil.Valid(feedback))
	t.PutTexts(texts)
	return stored
}
