package queue

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
)

// Local delivers the ready rows of a local ledger. They are written by the commit that queues a
// job, so none is ever lost.
type Local struct {
	ledger *ledger.Ledger

	mu    sync.Mutex
	bells map[ledger.Lane]chan struct{}
}

// NewLocal returns the queue of a local ledger.
func NewLocal(l *ledger.Ledger) *Local {
	return &Local{ledger: l, bells: map[ledger.Lane]chan struct{}{}}
}

// Send wakes this process's consumer of the lane before its next poll. The row is already stored.
func (q *Local) Send(_ context.Context, delivery Delivery) error {
	ring(q.bell(delivery.Lane))
	return nil
}

func (q *Local) bell(lane ledger.Lane) chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.bells[lane] == nil {
		q.bells[lane] = make(chan struct{}, 1)
	}
	return q.bells[lane]
}

// Pending implements [Queue].
func (*Local) Pending(Delivery) (bool, error) { return true, nil }

// Discard has nothing to do: a ready row holds no text, and goes when its job ends.
func (*Local) Discard(context.Context, string, []ledger.Lane) error { return nil }

// Close implements [Queue].
func (*Local) Close() error { return nil }

// Serve implements [Queue].
func (q *Local) Serve(ctx context.Context, consumer Consumer) error {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	var inHand sync.Map // A row stays ready until its handler has claimed it.
	notForUs := func(row ledger.Ready) bool {
		_, taken := inHand.Load(row)
		return taken || consumer.Wants != nil && !consumer.Wants(row.Job.Batch)
	}
	var ready readyRows
	var polling pollTimer

	for slots := newSlots(consumer.Slots); slots.awaitFree(ctx); {
		if !ready.usable(time.Now()) {
			// A failed read is like an empty one. The sweeper reports a store that is in trouble.
			rows, _ := q.ledger.Ready(ctx, consumer.Lane)
			ready.replace(slices.DeleteFunc(rows, notForUs), time.Now())
		}
		turns := slots.choose(ready.waiting, consumer.Slots)
		for _, chosen := range turns {
			row, giveBack := ready.pop(chosen.batch), slots.take(chosen.batch, chosen.priority)
			inHand.Store(row, true)
			polling.sawDelivery(time.Now())
			handlers.Go(func() {
				stalled := consumer.Handle(Delivery{Lane: consumer.Lane, Job: row.Job, Epoch: row.Epoch, Priority: row.Priority, Texts: loop.Texts{}})
				inHand.Delete(row)
				giveBack(stalled)
			})
		}
		if len(turns) == 0 || ready.left == 0 {
			pause(ctx, polling.interval(time.Now()), q.bell(consumer.Lane))
		}
	}
	return nil
}
