package engine

import (
	"maps"
	"slices"
	"testing"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/queue"
	"github.com/redraft/redraft/tasks"
)

// race runs other between the next commit and the read that it rests on.
func (w *world) race(other func()) {
	w.store.around = func(apply func() error) error {
		w.store.around = w.interfere
		other()
		return apply()
	}
}

// failNextCommit has the store refuse one commit.
func (w *world) failNextCommit() {
	w.store.around = func(func() error) error {
		w.store.around = w.interfere
		return errCrash
	}
}

// takeDelivery removes the first pending delivery from the queue.
func (w *world) takeDelivery() queue.Delivery {
	w.Helper()
	if len(w.pending) == 0 {
		w.Fatalf("nothing is pending: %+v", w.records())
	}
	name := slices.Min(slices.Collect(maps.Keys(w.pending)))
	defer delete(w.pending, name)
	return w.pending[name]
}

// startCall claims the first pending delivery and makes its call, which the test then has to commit.
func (w *world) startCall() flight {
	w.Helper()
	c, won := w.claim(w.takeDelivery())
	if !won {
		w.Fatalf("job %d did not start: %+v", c.id.N, c.job)
	}
	return flight{c, w.perform(c)}
}

// startTwice starts a call, lets its lease lapse, and starts the same call again.
func (w *world) startTwice() (late, holder flight) {
	w.Helper()
	late = w.startCall()
	w.sweep(loop.LeaseTime)
	return late, w.startCall()
}

func (f flight) commit() { f.claim.commit(f.outcome) }

// fail commits a failure in place of the call's reply.
func (f flight) fail(failure model.Error) {
	f.claim.commit(outcome{failure: &failure, pass: f.outcome.pass})
}

// setCancelled is the commit of a process that dies before it can advance the batch.
func (w *world) setCancelled(cancelled bool) {
	_, err := w.engine.ledger.Update(w.Context(), w.batch, ledger.Want{}, func(t *ledger.Txn) error {
		t.Batch.Cancelled = cancelled
		return nil
	})
	w.must(err)
}

func (w *world) wantState(n int, want tasks.State) {
	w.Helper()
	if job := w.records()[n-1]; job.State != want {
		w.Fatalf("job %d is %s, want %s: %+v", n, job.State, want, job)
	}
}

func (w *world) wantHolder(holder flight) {
	w.Helper()
	if job := w.records()[holder.claim.id.N-1]; !job.LeasedTo(holder.claim.lease.Token) {
		w.Fatalf("the job was taken from its holder: %+v", job)
	}
}

// worldWith returns a world with one submission, whose models oblige.
func worldWith(t *testing.T, s tasks.Submission) *world {
	w := newWorld(t, 1)
	w.script = oblige
	w.submit(s)
	return w
}
