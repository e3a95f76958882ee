package engine

import (
	"context"
	"sync"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
)

// renewEvery is also how soon a call notices that its job was cancelled.
const renewEvery = loop.LeaseTime / 5

// underLease renews the lease while work runs. It cuts work off when the job no longer wants the
// result. Losing the lease is not enough: the call is paid for, and may yet be the first to finish.
func (c *claim) underLease(work func(context.Context) outcome) outcome {
	ctx, cutOff := context.WithCancel(c.worker.calling)
	var renewer sync.WaitGroup
	defer renewer.Wait()
	defer cutOff()
	renewer.Go(func() {
		for sleep(ctx, renewEvery) {
			if !c.renew(ctx) {
				cutOff()
			}
		}
	})
	return work(ctx)
}

// renew reports whether the job still wants this call.
func (c *claim) renew(ctx context.Context) bool {
	c.renewing.Lock()
	defer c.renewing.Unlock()
	return c.extend(ctx, !c.lease.Unsent)
}

// extend stores a later end for the lease, and reports whether the job still wants the call. One that is
// already paid for is wanted even if its lease lapsed. One that is not has lost its share of the budget.
func (c *claim) extend(ctx context.Context, sent bool) bool {
	wanted := func(job *loop.Job) bool { return job.Awaits(c.position) && (sent || job.LeasedTo(c.lease.Token)) }
	t, err := c.update(ctx, nil, func(t *ledger.Txn, job *loop.Job) error {
		if wanted(job) {
			job.Acquire(t.Now, c.lease)
		}
		return nil
	})
	if err != nil {
		return false
	}
	c.leased = nil
	if t.Job(c.id.N).LeasedTo(c.lease.Token) {
		c.leased = t
	}
	return wanted(t.Job(c.id.N))
}

// markSent notes that the call is about to go out, and reports whether the job still wants it. Under a
// budget that is stored first; otherwise the next renewal stores it.
func (c *claim) markSent(ctx context.Context) bool {
	c.renewing.Lock()
	defer c.renewing.Unlock()
	waited := c.lease.Unsent
	c.lease.Unsent = false
	return !waited || !c.budgeted || c.extend(ctx, false)
}
