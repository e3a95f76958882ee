package engine

import (
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/queue"
)

// mostReturns bounds how often one delivery is handed back. A process that lacks a batch's feature cannot
// tell that a delivery is stale, so without a bound it would pass that around for ever.
const mostReturns = 16

// handBack returns the delivery of a batch that this program cannot work on to its queue, without
// writing the job's record. If no live process could take it, it is dropped: the sweeper of the first
// process that can finds it missing, and sends it again.
func (w *Worker) handBack(delivery queue.Delivery) {
	e := w.engine
	if e.ledger.Local() || delivery.Returns >= mostReturns {
		return // A local row stays ready, and this process passes over it from here on.
	}
	fleet, err := e.fleet.get(sweepEvery, func() (ledger.Fleet, error) {
		now, err := e.ledger.Now(w.serving)
		if err != nil {
			return nil, err
		}
		return e.ledger.Fleet(w.serving, now)
	})
	batch := delivery.Job.Batch
	if err != nil || fleet.For(batch).Supporting(e.ledger.Unsupported(batch)).Slots(delivery.Lane) == 0 {
		return
	}
	delivery.Returns++
	_ = e.queue.Send(w.storing, delivery) // If this fails, the sweeper sends it again.
	sleep(w.serving, declinedRest)
}
