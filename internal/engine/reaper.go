package engine

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/liveness"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// reapEvery can be short, since a look that finds every process alive does not ask the store.
const reapEvery = 250 * time.Millisecond

// holdLock gives the worker a lock in dir, by which others can tell that it has died, and returns what
// ends it. A worker without one works all the same: its leases lapse in their own time.
func (w *Worker) holdLock(dir string) (release func()) {
	if dir == "" {
		return func() {}
	}
	lock, err := liveness.Hold(dir)
	if err != nil {
		w.engine.log.Warn("cannot hold a lock file, so after a kill the calls start again only when their leases end", "error", err)
		return func() {}
	}
	w.lock, w.self.ID = lock, lock.ID
	return lock.Release
}

// reapUntilStopped takes back the jobs of processes that are proven dead, without waiting for their leases.
func (w *Worker) reapUntilStopped() {
	for w.lock != nil {
		pause := reapEvery
		if err := w.lock.Reap(func(dead string) error { return w.reap(w.serving, dead) }); err != nil {
			pause = sweepEvery // The sweeper reports a store that is in trouble.
		}
		if !sleep(w.serving, pause) {
			return
		}
	}
}

// reap takes a dead process off the list of live ones, and ends its leases.
func (w *Worker) reap(ctx context.Context, dead string) error {
	if err := w.engine.ledger.Withdraw(ctx, dead); err != nil {
		return err
	}
	w.engine.fleet.forget()
	watched, err := w.engine.ledger.Watched(ctx)
	if err != nil {
		return err
	}
	var visits errgroup.Group
	visits.SetLimit(fanOut)
	for _, id := range watched {
		visits.Go(func() error { return w.expireIfHeld(ctx, id, dead) })
	}
	return visits.Wait()
}

func (w *Worker) expireIfHeld(ctx context.Context, id ledger.JobID, dead string) error {
	var held bool
	t, err := w.engine.ledger.Update(ctx, id.Batch, ledger.Want{Jobs: []int{id.N}}, func(t *ledger.Txn) error {
		job := t.Job(id.N)
		if held = job.State == tasks.Running && job.Lease.Holder == dead; held {
			job.Expire()
		}
		return nil
	})
	if IsTransient(err) {
		return err
	}
	if err == nil && held {
		w.followUp(t, id.N, loop.Texts{})
	}
	return nil // A job that cannot be read is left to the sweeper.
}
