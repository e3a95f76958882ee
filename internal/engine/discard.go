package engine

import (
	"context"
	"fmt"

	"github.com/redraft/redraft/internal/ledger"
)

// Delete removes a finished batch, and the copies of its texts that its deliveries carry.
func (e *Engine) Delete(ctx context.Context, batch string) error {
	return e.deleteWith(ctx, batch, func() error { return e.ledger.Delete(ctx, batch) })
}

// deleteWith leaves it to removeRecords to decide whether the batch goes.
//
// The queues are cleared before the records go, so that a delete that is cut off can be repeated. They
// are cleared again afterwards, for a delivery sent meanwhile and for a batch that could not be read.
func (e *Engine) deleteWith(ctx context.Context, batch string, removeRecords func() error) error {
	_ = e.ReportState(ctx, batch) // A full store may refuse the event, and must still take the delete.
	var lanes []ledger.Lane
	if t, err := e.ledger.Read(ctx, batch, ledger.Want{Counters: true}); err == nil && t.Counters.Finished(&t.Batch) {
		lanes = t.Batch.Demand.Lanes
		if err := e.queue.Discard(ctx, batch, lanes); err != nil {
			return fmt.Errorf("cannot take batch %s out of the queues: %w; delete it again", batch, err)
		}
	}
	if err := removeRecords(); err != nil {
		return err
	}
	if err := e.queue.Discard(ctx, batch, lanes); err != nil {
		return fmt.Errorf("batch %s is deleted, but the queues may still hold some of its prompts: %w", batch, err)
	}
	return nil
}
