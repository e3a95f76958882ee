package engine

import (
	"context"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// Limits are the settings of a batch that may change after submission. Zero leaves one as it is.
type Limits struct {
	Budget     float64
	MaxWorkers int
	// PastTrial lets a batch whose trial has ended go on with the rest.
	PastTrial bool
}

// Resume requeues the jobs that were paused for a key, a login or the budget, and probes every shut gate.
func (e *Engine) Resume(ctx context.Context, batch string, limits Limits) error {
	if err := spec.CheckBudget(limits.Budget); err != nil {
		return err
	}
	if err := e.ReportState(ctx, batch); err != nil {
		return err
	}
	_, err := e.ledger.Update(ctx, batch, ledger.Want{Gates: true, Counters: true}, func(t *ledger.Txn) error {
		if limits.Budget > 0 {
			t.Batch.Budget = loop.Dollars(limits.Budget)
		}
		if limits.MaxWorkers > 0 {
			t.Batch.MaxWorkers = limits.MaxWorkers
		}
		if limits.PastTrial && t.TrialEnded() {
			t.Batch.PastTrial = true
		}
		t.Gates.Reopen(anyAccount)
		t.Gates.ProbeNow(t.Now)
		return nil
	})
	if err == nil {
		err = e.endDelays(ctx, batch)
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

// endDelays ends the delay of every queued job of a batch.
func (e *Engine) endDelays(ctx context.Context, batch string) error {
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
		e.deliver(ctx, t, loop.Texts{})
		after = active[len(active)-1]
	}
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
