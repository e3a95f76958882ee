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

// renew reports whether the job still wants this call's result.
func (c *claim) renew(ctx context.Context) bool {
	c.renewing.Lock()
	defer c.renewing.Unlock()
	t, err := c.update(ctx, nil, func(t *ledger.Txn, job *loop.Job) error {
		if job.Awaits(c.position) {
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
	return t.Job(c.id.N).Awaits(c.position)
}

// markSent notes that the call is about to go out, and reports whether the job still wants it. Under a
// budget that is stored first; otherwise the next renewal stores it.
func (c *claim) markSent(ctx context.Context) bool {
	c.renewing.Lock()
	waited := c.lease.Unsent
	c.lease.Unsent = false
	c.renewing.Unlock()
	return !waited || !c.budgeted || c.renew(ctx)
}
