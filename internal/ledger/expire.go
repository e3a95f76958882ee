package ledger

import (
	"context"
	"iter"
	"time"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/store"
)

// SubmittedBefore yields the ids of the batches that were submitted before a time, newest first.
func (l *Ledger) SubmittedBefore(ctx context.Context, cutoff time.Time) iter.Seq2[string, error] {
	return l.batchesAfter(ctx, store.Entry{Score: score(cutoff)})
}

// FinishedBefore reports whether the batch has been finished since before a time. A retry takes that back.
func (b *Batch) FinishedBefore(cutoff time.Time) bool {
	return !b.Finished.IsZero() && b.Finished.Before(cutoff)
}

// Expire is [Ledger.Delete] for a batch that finished before cutoff. That is judged on the record which the
// commit compares, so a batch that was retried meanwhile stays, even if it has finished again. So does one that is damaged.
func (l *Ledger) Expire(ctx context.Context, batch string, cutoff time.Time) error {
	return l.deleteIf(ctx, batch, func(b *Batch) error {
		if !b.FinishedBefore(cutoff) {
			return fault.Conflictf("batch %s has not been finished for long enough", batch)
		}
		return nil
	})
}
