package ledger

import (
	"context"
	"iter"
	"slices"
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
// job's delivery.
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
func (t *Txn) indexDue(n int, job *loop.Job, before, after store.Key) {
	if before != after && before != (store.Key{}) {
		t.tx.Unmark(before, t.member(n))
	}
	switch {
	case after == store.Key{}:
	case job.State == tasks.Running:
		t.tx.Mark(after, t.member(n), score(job.Lease.Until))
	case job.NotBefore.After(t.Now):
		t.tx.Mark(after, t.member(n), score(job.NotBefore))
	default:
		t.tx.Mark(after, t.member(n), score(t.Now.Add(Revisit)))
	}
}

// indexBatch sets when the sweeper looks at the batch.
func (t *Txn) indexBatch(in time.Duration) {
	if t.Batch.Finished.IsZero() {
		t.tx.Mark(dueBatchesIndex, t.member(0), score(t.Now.Add(in)))
	} else {
		t.tx.Unmark(dueBatchesIndex, t.member(0))
	}
}

// PutOffJob delays the sweeper's next look, if there is to be one, at a job that has not changed.
func (t *Txn) PutOffJob(n int, by time.Duration) {
	if id, loaded := (JobID{t.ID, n}), t.jobs[n]; loaded.before.due != (store.Key{}) {
		t.tx.Expect(jobKey(id), loaded.record.Version)
		t.tx.Mark(loaded.before.due, t.member(n), score(t.Now.Add(by)))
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
func (l *Ledger) Due(ctx context.Context, by time.Time, limit int) (due Due, err error) {
	for index, list := range map[store.Key]*[]JobID{dueJobsIndex: &due.Urgent, dueBatchesIndex: &due.Batches, sentJobsIndex: &due.Sent} {
		if *list, err = l.supportedIn(ctx, index, score(by), limit); err != nil {
			return Due{}, err
		}
	}
	return due, nil
}

// Watched returns every job that has a lease or, on Redis, a delay, whenever that ends.
func (l *Ledger) Watched(ctx context.Context) ([]JobID, error) {
	return l.supportedIn(ctx, dueJobsIndex, store.MaxScore, everything.Limit)
}

// supportedIn returns up to limit of an index's first entries. It reads past those of batches known to be
// [Ledger.Unsupported], which stay overdue and would otherwise crowd out the rest.
func (l *Ledger) supportedIn(ctx context.Context, index store.Key, maxScore int64, limit int) ([]JobID, error) {
	for reach := limit; ; reach *= 2 {
		members, err := l.members(ctx, index, store.Span{Max: maxScore, Limit: reach})
		var ids []JobID
		for _, member := range members {
			if id := parseMember(member); len(ids) < limit && l.Unsupported(id.Batch) == nil {
				ids = append(ids, id)
			}
		}
		if err != nil || len(ids) == limit || len(members) < reach {
			return ids, err
		}
	}
}

// Unfinished returns up to limit of the batches that have not finished.
func (l *Ledger) Unfinished(ctx context.Context, limit int) ([]string, error) {
	members, err := l.members(ctx, dueBatchesIndex, store.Span{Max: store.MaxScore, Limit: limit})
	for i, member := range members {
		members[i] = parseMember(member).Batch
	}
	return members, err
}

// UnfinishedBatches is [Ledger.Batches] without those that have finished.
func (l *Ledger) UnfinishedBatches(ctx context.Context, after string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		left, err := l.Unfinished(ctx, everything.Limit)
		if err != nil {
			yield("", err)
			return
		}
		slices.Sort(left)
		found := 0
		for id, err := range l.Batches(ctx, after) {
			if _, unfinished := slices.BinarySearch(left, id); unfinished || err != nil {
				if found++; !yield(id, err) {
					return
				}
			}
			if found == len(left) {
				return
			}
		}
	}
}

// Abandon stops the sweeper from looking at a job or batch whose records are gone.
func (l *Ledger) Abandon(ctx context.Context, id JobID) error {
	tx := store.NewTx()
	for _, index := range dueIndexes {
		unmarkMember(tx, index, id)
	}
	return l.store.Commit(ctx, tx)
}
