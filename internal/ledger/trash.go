package ledger

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/store"
)

// Delete removes a batch that has finished, or whose record is damaged or lost. It vanishes in one
// commit; if this process dies before its records are dropped, the sweeper drops them.
func (l *Ledger) Delete(ctx context.Context, batch string) error {
	return l.deleteIf(ctx, batch, func(*Batch) error { return nil })
}

// deleteIf lets confirm refuse the batch as it stands at the commit.
func (l *Ledger) deleteIf(ctx context.Context, batch string, confirm func(*Batch) error) error {
	err := untilStored(func() error {
		t, err := l.deletable(ctx, batch)
		if err == nil {
			err = confirm(&t.Batch)
		}
		if err != nil {
			return err
		}
		tx := store.NewTx()
		tx.MakesRoom = true
		tx.Expect(t.batchKey(), t.batch.Version)
		tx.Delete(t.batchKey())
		for _, f := range layouts {
			tx.Unmark(f.batchesIndex(), batch)
		}
		unmarkMember(tx, dueBatchesIndex, JobID{Batch: batch})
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

// deletable reads a batch that may be deleted. If its record is damaged or lost, the Batch is empty.
func (l *Ledger) deletable(ctx context.Context, batch string) (*Txn, error) {
	t, err := l.Read(ctx, batch, Want{Counters: true})
	if err == nil {
		err = t.RequireFeatures()
	}
	if err == nil && t.Miscounted() {
		if err = l.Rebuild(ctx, batch); err == nil {
			t, err = l.Read(ctx, batch, Want{Counters: true})
		}
	}
	switch {
	case err == nil && (t.Miscounted() || !t.Counters.Finished(&t.Batch)):
		return nil, fault.Conflictf("batch %s has not finished; cancel it first: redraft cancel %[1]s", batch)
	case errors.Is(err, errDamagedBatch), errors.Is(err, fault.ErrNotFound) && l.listed(ctx, batch):
		snapshot, err := l.store.Get(ctx, store.Query{Records: batchKeys(batch)})
		if err != nil {
			return nil, err
		}
		t = &Txn{ID: batch, Now: snapshot.Now}
		t.batch, t.layout = pickBatch(snapshot.Records)
		return t, l.unqueue(ctx, JobID{Batch: batch})
	}
	return t, err
}

// listed reports whether the index of batches is known to hold one.
func (l *Ledger) listed(ctx context.Context, batch string) bool {
	return slices.ContainsFunc(layouts, func(f layout) bool {
		batches, _ := l.members(ctx, f.batchesIndex(), everything)
		return slices.Contains(batches, batch)
	})
}

// EmptyTrash drops abandoned staging, what is left of deleted batches, and the events that nobody sends.
func (l *Ledger) EmptyTrash(ctx context.Context, now time.Time) error {
	spaces, err := l.members(ctx, trashIndex, store.Span{Max: score(now), Limit: 100})
	for _, space := range spaces {
		err = errors.Join(err, l.drop(ctx, space))
	}
	return errors.Join(err, l.dropUnsentEvents(ctx, now))
}

// drop removes a space, unless it holds a published batch. Removing the staging record first keeps
// a submitter that was only slow from publishing half a batch.
func (l *Ledger) drop(ctx context.Context, space string) error {
	fence := store.NewTx()
	fence.MakesRoom = true
	expectNoBatch(fence, space)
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
	done.MakesRoom = true
	done.Unmark(trashIndex, space)
	return l.store.Commit(ctx, done)
}
