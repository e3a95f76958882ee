package engine

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/queue"
	"github.com/redraft/redraft/internal/stage"
)

const (
	// maxPayload is how much text travels in a delivery. The rest is read from the store.
	maxPayload = 64 << 10
	// fanOut bounds the store calls that one sweep makes at once.
	fanOut = 16
	// sendsAtOnce is more, since far from Redis each round of sends delays the batch's next release.
	sendsAtOnce = 64
)

// deliver sends a delivery for each job that an update queued. One that fails to go is only late: the
// sweeper finds it missing.
func (e *Engine) deliver(ctx context.Context, t *ledger.Txn, known loop.Texts) {
	var sends errgroup.Group
	sends.SetLimit(sendsAtOnce)
	enqueued := t.Enqueued()
	for i, n := range enqueued {
		delivery, err := e.packDelivery(ctx, t, n, known)
		if IsTransient(err) {
			break // Otherwise a text is damaged, and the process that takes the job fails it.
		}
		if i < len(enqueued)-1 {
			sends.Go(func() error { return e.queue.Send(ctx, delivery) })
		} else { // Most often it is the only one, and growing a new goroutine's stack costs a good part of a send.
			_ = e.queue.Send(ctx, delivery)
		}
	}
	_ = sends.Wait()
}

func deliveryFor(t *ledger.Txn, n int) queue.Delivery {
	job := t.Job(n)
	return queue.Delivery{
		Lane: ledger.RouteOf(job).Lane(), Job: ledger.JobID{Batch: t.ID, N: n},
		Attempt: job.Position().Attempt, Epoch: job.Epoch, Priority: t.Batch.Priority,
	}
}

// packDelivery returns a queued job's delivery with the texts that its stage consumes. It follows from the
// records alone, so any process can build it again.
func (e *Engine) packDelivery(ctx context.Context, t *ledger.Txn, n int, known loop.Texts) (queue.Delivery, error) {
	job, delivery := t.Job(n), deliveryFor(t, n)
	if e.ledger.Local() {
		return delivery, nil
	}
	plan, err := e.ledger.Plan(ctx, t.ID)
	if err != nil {
		return delivery, err
	}
	var keys []string
	room := maxPayload
	for _, text := range append(stage.Reads(job), loop.Text{Key: plan.InputKey(n), To: t.Batch.LargestInput}) {
		if text.Key != "" && text.To <= room {
			keys, room = append(keys, text.Key), room-text.To
		}
	}
	if err := e.ledger.Fetch(ctx, t.ID, known, keys...); err != nil {
		return delivery, err
	}
	// A draft may be only the start of a long reply, so the sizes are counted again.
	delivery.Texts, room = loop.Texts{}, maxPayload
	for _, key := range keys {
		if text := known[key]; len(text) <= room {
			delivery.Texts[key], room = text, room-len(text)
		}
	}
	return delivery, nil
}
