package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/store"
)

// Delete removes a finished batch. It vanishes in one commit; if this process dies before its
// records are dropped, the sweeper drops them.
func (l *Ledger) Delete(ctx context.Context, batch string) error {
	err := untilStored(func() error {
		t, err := l.Read(ctx, batch, Want{Counters: true})
		if err != nil {
			return err
		}
		if !t.Counters.Finished(&t.Batch) {
			return fault.Conflictf("batch %s has not finished; cancel it first: redraft cancel %[1]s", batch)
		}
		tx := store.NewTx()
		tx.MakesRoom = true
		tx.Expect(batchKey(batch), t.batch.Version)
		tx.Delete(batchKey(batch))
		tx.Unmark(batchesIndex, batch)
		tx.Unmark(dueBatchesIndex, batch)
		tx.Mark(trashIndex, batch, score(t.Now))
		for _, pointer := range []store.Key{userKey(t.Batch.Key), digestKey(t.Batch.Digest)} {
			record, _, err := l.get(ctx, pointer)
			if err != nil {
				return err
			}
			if string(record.Value) == batch {
				tx.Expect(pointer, record.Version)
				tx.Delete(pointer)
			}
		}
		return l.store.Commit(ctx, tx)
	})
	if err != nil {
		return err
	}
	return l.drop(ctx, batch)
}

// EmptyTrash drops abandoned staging and what is left of deleted batches.
func (l *Ledger) EmptyTrash(ctx context.Context, now time.Time) error {
	spaces, err := l.members(ctx, trashIndex, store.Span{Max: score(now), Limit: 100})
	for _, space := range spaces {
		err = errors.Join(err, l.drop(ctx, space))
	}
	return err
}

// drop removes a space, unless it holds a published batch. Removing the staging record first keeps
// a submitter that was only slow from publishing half a batch.
func (l *Ledger) drop(ctx context.Context, space string) error {
	fence := store.NewTx()
	fence.Expect(batchKey(space), 0)
	fence.Delete(stagingKey(space))
	if err := l.store.Commit(ctx, fence); errors.Is(err, store.ErrConflict) {
		return nil
	} else if err != nil {
		return err
	}
	if err := l.store.Drop(ctx, space, batchIndexes()); err != nil {
		return err
	}
	done := store.NewTx()
	done.Unmark(trashIndex, space)
	return l.store.Commit(ctx, done)
}
