package engine

import (
	"context"
	"slices"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/tasks"
)

// Held names the draft of each held job of a batch, in input order. It reads no text.
func (e *Engine) Held(ctx context.Context, batch string) ([]tasks.Draft, error) {
	var drafts []tasks.Draft
	for after := 0; ; {
		held, err := e.ledger.InState(ctx, batch, tasks.Held, after, jobsPerCommit)
		if err != nil {
			return nil, err
		}
		t, err := e.ledger.Read(ctx, batch, ledger.Want{Jobs: held})
		if err != nil || len(held) == 0 {
			return drafts, err
		}
		for _, n := range held {
			if job := t.Job(n); job.State == tasks.Held {
				drafts = append(drafts, tasks.Draft{Job: ledger.JobID{Batch: batch, N: n}.String(), Attempt: len(job.History), Digest: job.Newest().Digest})
			}
		}
		after = held[len(held)-1]
	}
}

// ApproveAll approves each of the drafts that its job still holds. It approves none if one of them is
// malformed. After any other error, the result counts what was stored before it.
func (e *Engine) ApproveAll(ctx context.Context, batch string, drafts []tasks.Draft) (tasks.Approvals, error) {
	all := tasks.Approvals{Refused: []tasks.Refusal{}}
	t, err := e.ledger.Read(ctx, batch, ledger.Want{})
	if err != nil {
		return all, err
	}
	approvals := make([]approval, len(drafts))
	for i, draft := range drafts {
		if approvals[i], err = parseApproval(t, draft); err != nil {
			return all, err
		}
	}
	for some := range slices.Chunk(approvals, jobsPerCommit) {
		refused, err := e.approveSome(ctx, batch, some)
		if err != nil {
			return all, err
		}
		all.Approved, all.Refused = all.Approved+len(some)-len(refused), append(all.Refused, refused...)
	}
	return all, e.Advance(ctx, batch)
}

type approval struct {
	id   ledger.JobID
	seen Seen
}

func parseApproval(t *ledger.Txn, draft tasks.Draft) (approval, error) {
	id, valid := ledger.ParseID(draft.Job)
	a := approval{id, Seen{Attempt: draft.Attempt, Digest: draft.Digest}}
	switch {
	case !valid || id.Batch != t.ID || id.N < 1 || id.N > t.Batch.Total():
		return a, fault.Invalidf("%.80q is no job of batch %s", draft.Job, t.ID)
	case draft.Digest == "":
		return a, fault.Invalidf("the draft of job %s has no digest; an approval must name the text that was seen", id)
	}
	return a, a.seen.validate()
}

// approveSome makes one commit.
func (e *Engine) approveSome(ctx context.Context, batch string, approvals []approval) (refused []tasks.Refusal, err error) {
	var want ledger.Want
	for _, a := range approvals {
		want.Jobs = append(want.Jobs, a.id.N)
	}
	_, err = e.ledger.Update(ctx, batch, want, func(t *ledger.Txn) error {
		refused = nil
		for _, a := range approvals {
			if err := judge(t, a.id, a.seen, tasks.Verdict{Approved: true}); err != nil {
				refused = append(refused, tasks.Refusal{Job: a.id.String(), Reason: err.Error()})
			}
		}
		return nil
	})
	return refused, err
}
