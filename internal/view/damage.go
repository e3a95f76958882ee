package view

import (
	"context"
	"fmt"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// fetchWhole makes sure that texts holds every text of a job, as long as its record says.
func (r Reader) fetchWhole(ctx context.Context, t *ledger.Txn, plan *ledger.Plan, n int, texts loop.Texts) error {
	for _, attempt := range t.Job(n).History {
		for _, text := range attempt.Texts() {
			if err := r.Ledger.Fetch(ctx, t.ID, texts, text.Key); err != nil {
				return err
			}
			if len(texts[text.Key]) < text.To {
				return fmt.Errorf("%w: %s of %s is cut short", ledger.ErrDamaged, text.Key, t.ID)
			}
		}
	}
	return r.Ledger.Fetch(ctx, t.ID, texts, plan.InputKey(n))
}

// showDamaged shows a job whose texts cannot be read as failed, so that nobody takes its empty
// output for an approved one.
func showDamaged(t *ledger.Txn, n int, damage error) tasks.Job {
	return tasks.Job{
		ID: ledger.JobID{Batch: t.ID, N: n}.String(), State: tasks.Failed, Error: tasks.Optional(damage.Error()),
		History: []tasks.Attempt{}, Usage: ledger.UseOf(t.Job(n).Calls()...).Usage(),
	}
}

// DamagedBatch stands in a list for a batch that cannot be read.
func DamagedBatch(id string, damage error) tasks.Batch {
	return tasks.Batch{
		ID: id, Name: "(damaged)", State: tasks.BatchPaused, Reason: tasks.Optional(damage.Error()), Counts: map[tasks.State]int{},
		Priority: tasks.PriorityNormal, Labels: tasks.Labels{},
	}
}
