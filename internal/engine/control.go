package engine

import (
	"context"
	"strings"
	"time"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/intake"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// Limits are the settings of a batch that may change after submission. Zero leaves one as it is.
type Limits struct {
	Budget     float64
	MaxWorkers int
}

// Resume has every job that waits for a person's mending try again at once.
func (e *Engine) Resume(ctx context.Context, batch string, limits Limits) error {
	if err := intake.CheckBudget(limits.Budget); err != nil {
		return err
	}
	_, err := e.ledger.Update(ctx, batch, ledger.Want{Gates: true}, func(t *ledger.Txn) error {
		if limits.Budget > 0 {
			t.Batch.Budget = loop.Dollars(limits.Budget)
		}
		if limits.MaxWorkers > 0 {
			t.Batch.MaxWorkers = limits.MaxWorkers
		}
		t.Gates.Reopen(anyAccount)
		t.Gates.ProbeUsageLimits(t.Now)
		return nil
	})
	if err == nil {
		err = e.hasten(ctx, batch)
	}
	if err != nil {
		return err
	}
	return e.Advance(ctx, batch)
}

// ReopenGates has the next call test every fault that a person may have mended.
func (e *Engine) ReopenGates(ctx context.Context) error {
	return e.ledger.UpdateGates(ctx, func(gates gate.Table, _ time.Time) { gates.Reopen(anyAccount) })
}

func anyAccount(string) bool { return true }

// hasten ends the delay of every queued job of a batch.
func (e *Engine) hasten(ctx context.Context, batch string) error {
	for after := 0; ; {
		active, err := e.ledger.InState(ctx, batch, tasks.Queued, after, jobsPerCommit)
		if err != nil || len(active) == 0 {
			return err
		}
		t, err := e.ledger.Update(ctx, batch, ledger.Want{Jobs: active}, func(t *ledger.Txn) error {
			for _, n := range active {
				if job := t.Job(n); job.State == tasks.Queued && !job.NotBefore.IsZero() {
					job.Requeue(time.Time{})
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		e.deliver(ctx, t, ledger.Texts{})
		after = active[len(active)-1]
	}
}

// Cancel ends a job, or every job of a batch that has not ended. A call in flight is cut off at the
// next renewal of its lease.
func (e *Engine) Cancel(ctx context.Context, id ledger.JobID) error {
	if id.N > 0 {
		return e.changeJob(ctx, id, func(_ *ledger.Txn, job *loop.Job) error {
			job.Cancel()
			return nil
		})
	}
	_, err := e.ledger.Update(ctx, id.Batch, ledger.Want{Counters: true}, func(t *ledger.Txn) error {
		t.Batch.Cancelled = t.Batch.Cancelled || !t.Counters.Finished(&t.Batch)
		return nil
	})
	if err != nil {
		return err
	}
	return e.Advance(ctx, id.Batch)
}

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

// changeJob updates one job, and lets its batch move on.
func (e *Engine) changeJob(ctx context.Context, id ledger.JobID, change func(*ledger.Txn, *loop.Job) error) error {
	_, err := e.ledger.Update(ctx, id.Batch, ledger.Want{Jobs: []int{id.N}}, func(t *ledger.Txn) error {
		return change(t, t.Job(id.N))
	})
	if err != nil {
		return err
	}
	return e.Advance(ctx, id.Batch)
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
