package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/tasks"
)

// reserveOrRequeue reserves part of the budget for the call and reports true, or requeues the job.
func (c *claim) reserveOrRequeue(ctx context.Context, t *ledger.Txn, job *loop.Job) (reserved bool, err error) {
	if c.target.Price == nil {
		return false, c.decline(ctx, t, job)
	}
	if err := t.LoadCounters(ctx); err != nil {
		return false, err
	}
	balance := t.Balance()
	switch spare := balance.Spare(c.lease.Meter); {
	case t.Miscounted(): // What was spent is not known until the counters are rebuilt.
		job.Requeue(t.Now.Add(behindCallsDelay))
	case balance.Left <= 0:
		job.Park(tasks.ReasonBudget, t.Now.Add(parkedDelay))
		t.RelyOnBatch() // A resume that raises the budget meanwhile would not find this job parked.
	case balance.Knows(c.lease.Meter) && *c.target.Price == provider.Price{}:
		return true, nil // It is free.
	case spare <= 0:
		job.Requeue(t.Now.Add(behindCallsDelay))
	default:
		t.AllowPaidLeases(spare)
		return true, nil
	}
	return false, nil
}

// decline gives back a job whose model has no price here. It is parked once every process that could
// take it has declined it too.
func (c *claim) decline(ctx context.Context, t *ledger.Txn, job *loop.Job) error {
	fleet, err := c.engine.fleetFor(ctx, t)
	if err != nil {
		return err
	}
	stops := maps.Clone(t.Gates) // A process that only waits will be back.
	maps.DeleteFunc(stops, func(_ string, g *gate.Gate) bool { return !g.NeedsPerson })
	declined := []string{c.worker.self.ID}
	for _, process := range fleet.Serving(ledger.RouteOf(job), stops) {
		switch {
		case process.ID == c.worker.self.ID:
		case slices.Contains(job.DeclinedBy, process.ID):
			declined = append(declined, process.ID)
		default:
			c.declined = true
		}
	}
	if job.DeclinedBy = declined; c.declined {
		job.Requeue(time.Time{})
	} else {
		job.Park(tasks.ReasonNoPrice, t.Now.Add(parkedDelay))
	}
	return nil
}
