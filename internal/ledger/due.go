package ledger

import (
	"context"
	"time"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// Revisit is how soon after a change the sweeper looks at a queued job or an unfinished batch, in case
// the process that made the change died before it had done what follows.
const Revisit = 4 * time.Second

// dueIndexes say when the sweeper looks at what. They are apart so that a lapsed lease never waits
// behind the routine looks at a long queue.
var dueIndexes = []store.Key{dueJobsIndex, dueBatchesIndex, sentJobsIndex}

// dueIndex returns the index that watches a job, or the zero key. A local ledger cannot lose a queued
// job's task.
func (l *Ledger) dueIndex(job *loop.Job) store.Key {
	switch {
	case job.State == tasks.Running:
		return dueJobsIndex
	case job.State != tasks.Queued || l.local:
		return store.Key{}
	case !job.NotBefore.IsZero():
		return dueJobsIndex
	}
	return sentJobsIndex
}

// indexDue sets when the sweeper looks at a job that has changed.
func (t *Txn) indexDue(id JobID, job *loop.Job, before, after store.Key) {
	if before != after && before != (store.Key{}) {
		t.tx.Unmark(before, id.String())
	}
	switch {
	case after == store.Key{}:
	case job.State == tasks.Running:
		t.tx.Mark(after, id.String(), score(job.Lease.Until))
	case job.NotBefore.After(t.Now):
		t.tx.Mark(after, id.String(), score(job.NotBefore))
	default:
		t.tx.Mark(after, id.String(), score(t.Now.Add(Revisit)))
	}
}

// indexBatch sets when the sweeper looks at the batch.
func (t *Txn) indexBatch(in time.Duration) {
	if t.Batch.Finished.IsZero() {
		t.tx.Mark(dueBatchesIndex, t.ID, score(t.Now.Add(in)))
	} else {
		t.tx.Unmark(dueBatchesIndex, t.ID)
	}
}

// PutOffJob delays the sweeper's next look, if there is to be one, at a job that has not changed.
func (t *Txn) PutOffJob(n int, by time.Duration) {
	if id, loaded := (JobID{t.ID, n}), t.jobs[n]; loaded.before.due != (store.Key{}) {
		t.tx.Expect(jobKey(id), loaded.record.Version)
		t.tx.Mark(loaded.before.due, id.String(), score(t.Now.Add(by)))
	}
}

// PutOffBatch delays the sweeper's next look at the batch, unless this update changes it.
func (t *Txn) PutOffBatch(by time.Duration) { t.putOff = by }

// Due is what the sweeper should look at, with the longest overdue first in each list.
type Due struct {
	// Urgent are the jobs whose lease or delay has ended.
	Urgent []JobID
	// Batches are unfinished, and Sent are queued jobs. Looking at these is routine.
	Batches, Sent []JobID
}

// Due returns up to limit of each kind that is due by a time.
func (l *Ledger) Due(ctx context.Context, by time.Time, limit int) (Due, error) {
	var due Due
	for index, list := range map[store.Key]*[]JobID{dueJobsIndex: &due.Urgent, dueBatchesIndex: &due.Batches, sentJobsIndex: &due.Sent} {
		members, err := l.members(ctx, index, store.Span{Max: score(by), Limit: limit})
		if err != nil {
			return Due{}, err
		}
		for _, member := range members {
			id, _ := ParseID(member)
			*list = append(*list, id)
		}
	}
	return due, nil
}

// Unfinished returns up to limit of the batches that have not finished.
func (l *Ledger) Unfinished(ctx context.Context, limit int) ([]string, error) {
	return l.members(ctx, dueBatchesIndex, store.Span{Max: store.MaxScore, Limit: limit})
}

// Abandon stops the sweeper from looking at a job or batch whose records are gone.
func (l *Ledger) Abandon(ctx context.Context, id JobID) error {
	tx := store.NewTx()
	for _, index := range dueIndexes {
		tx.Unmark(index, id.String())
	}
	return l.store.Commit(ctx, tx)
}
