package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
)

// ExpireBatches deletes each batch that finished longer ago than keep, until ctx ends. Any number of
// processes may do so at once.
func (e *Engine) ExpireBatches(ctx context.Context, keep time.Duration) {
	for rest := min(max(keep/10, time.Second), time.Minute); ; {
		if err := e.expireDue(ctx, keep); err != nil && ctx.Err() == nil {
			e.log.Warn("cannot delete old batches; trying again later", "error", err)
		}
		if !sleep(ctx, rest) {
			return
		}
	}
}

// expireDue reads only the batches that were submitted longer ago than keep, since no other can be due.
// One that cannot be deleted does not hold up the rest.
func (e *Engine) expireDue(ctx context.Context, keep time.Duration) (failure error) {
	now, err := e.ledger.Now(ctx)
	if err != nil {
		return err
	}
	cutoff := now.Add(-keep)
	for batch, err := range e.ledger.SubmittedBefore(ctx, cutoff) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		// It is no failure that a batch has just been retried or deleted, or is damaged and so left for a person.
		if err := e.expire(ctx, batch, cutoff); IsTransient(err) && !errors.Is(err, fault.ErrConflict) {
			failure = err
		}
	}
	return failure
}

func (e *Engine) expire(ctx context.Context, batch string, cutoff time.Time) error {
	t, err := e.ledger.Read(ctx, batch, ledger.Want{})
	if err != nil || !t.Batch.FinishedBefore(cutoff) || t.RequireFeatures() != nil {
		return err
	}
	err = e.deleteWith(ctx, batch, func() error { return e.ledger.Expire(ctx, batch, cutoff) })
	if err == nil {
		e.log.Info("deleted an old batch", "batch", batch, "finished", t.Batch.Finished)
	}
	return err
}
