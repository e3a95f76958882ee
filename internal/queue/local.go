package queue

import (
	"context"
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
	select {
	case q.bell(delivery.Lane) <- struct{}{}:
	default:
	}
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
	slots := make(chan struct{}, consumer.Slots)
	var polling pollTimer

	for reach := 2 * consumer.Slots; ; {
		// A failed read is like an empty one. The sweeper reports a store that is in trouble.
		head, _ := q.ledger.Ready(ctx, consumer.Lane, reach)
		started := 0
		for _, row := range head {
			if consumer.Wants != nil && !consumer.Wants(row.Job.Batch) {
				continue
			}
			if _, taken := inHand.LoadOrStore(row, true); taken {
				continue
			}
			select {
			case slots <- struct{}{}:
			case <-ctx.Done():
				return nil
			}
			started++
			polling.sawDelivery(time.Now())
			handlers.Go(func() {
				consumer.Handle(Delivery{Lane: consumer.Lane, Job: row.Job, Epoch: row.Epoch, Texts: loop.Texts{}})
				inHand.Delete(row)
				<-slots
			})
		}
		switch full := len(head) == reach; {
		case full && started == 0:
			reach *= 2 // The head of the lane is all other batches' jobs.
		case !full:
			select {
			case <-q.bell(consumer.Lane):
			case <-time.After(polling.interval(time.Now())):
			case <-ctx.Done():
				return nil
			}
		}
	}
}
