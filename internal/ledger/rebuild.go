package ledger

import (
	"context"
	"errors"
	"slices"

	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

const rebuildPage = 200 // Jobs in one commit.

// Miscounted reports whether the counters cannot be those of the batch's records, as when Redis has
// evicted them. The counters must have been read with the batch.
func (t *Txn) Miscounted() bool {
	negative := slices.ContainsFunc(tasks.States(), func(state tasks.State) bool { return t.Counters.In(state) < 0 })
	recorded := t.Counters.In(tasks.States()...)
	return negative || t.Counters[replacedJobs] > 0 || recorded < t.Batch.Opened*t.Batch.Width || recorded > t.Batch.Total()
}

// Rebuild derives a batch's state indexes and counters from its job records again. It leaves the
// counters alone if a job moves meanwhile, since its sum then mixes states from different times.
func (l *Ledger) Rebuild(ctx context.Context, batch string) error {
	before, err := l.Read(ctx, batch, Want{Counters: true})
	if err != nil {
		return err
	}
	if err := before.RequireFeatures(); err != nil {
		return err
	}
	numbers, err := l.recorded(ctx, before)
	if err != nil {
		return err
	}
	sum := Counters{}
	for page := range slices.Chunk(numbers, rebuildPage) {
		t, err := l.Update(ctx, batch, Want{Jobs: page}, func(t *Txn) error {
			for _, n := range page {
				t.reindex(n)
			}
			return nil
		})
		if err != nil {
			return err
		}
		for _, n := range page {
			for name, count := range Tally(t.Job(n)) {
				sum[name] += count
			}
		}
	}
	after, err := l.Read(ctx, batch, Want{Counters: true})
	if err != nil || !after.Same(before) {
		return err
	}
	return l.correctCounters(ctx, after, sum)
}

// recorded lists the jobs that have records: those of the opened units, and later ones that were
// cancelled singly.
func (l *Ledger) recorded(ctx context.Context, t *Txn) ([]int, error) {
	opened := t.Batch.Opened * t.Batch.Width
	numbers := make([]int, opened)
	for i := range numbers {
		numbers[i] = i + 1
	}
	for _, state := range tasks.States() {
		later, err := l.InState(ctx, t.ID, state, opened, t.Batch.Total())
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, later...)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers), nil
}

// correctCounters writes the batch's record too, so that only one of two rebuilds takes effect.
func (l *Ledger) correctCounters(ctx context.Context, t *Txn, want Counters) error {
	for name, count := range t.Counters {
		want[name] -= count
	}
	tx := store.NewTx()
	tx.MakesRoom = true
	tx.Expect(t.batchKey(), t.batch.Version)
	tx.Put(t.batchKey(), t.batch.Value)
	for name, delta := range want {
		tx.Add(store.Key{Space: t.ID, Name: name}, delta)
	}
	if err := l.store.Commit(ctx, tx); !errors.Is(err, store.ErrConflict) {
		return err
	}
	return nil
}
