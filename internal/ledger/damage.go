package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// errDamagedBatch marks a batch whose own record is damaged, so that none of its jobs can run.
var errDamagedBatch = errors.New("the batch cannot run")

// decodeBatch fails an update of a batch that this program cannot work on. It never calls such a batch
// damaged, since that would let it be deleted.
func (t *Txn) decodeBatch() error {
	err := decode(t.batchKey(), t.batch, &t.Batch)
	unsupported := t.RequireFeatures()
	if unsupported != nil {
		t.ledger.unsupported.Store(t.ID, t.Batch.Features)
	}
	if err == nil && (t.Batch.Units < 1 || t.Batch.Width < 1) {
		err = fmt.Errorf("%w: batch of %s has no jobs", ErrDamaged, t.ID)
	}
	if unsupported != nil && (err != nil || t.tx != nil) {
		return unsupported
	}
	if err != nil {
		return fmt.Errorf("%w; %w, so remove it: redraft delete %s", err, errDamagedBatch, t.ID)
	}
	return nil
}

// decodeJob also refuses a record that is valid JSON but no job, and one that is lost.
func (t *Txn) decodeJob(n int, loaded *loadedJob) error {
	key, job := jobKey(JobID{t.ID, n}), &loaded.job
	if !loaded.record.Exists() {
		if job.State = tasks.Waiting; n <= t.Batch.Opened*t.Batch.Width {
			return fmt.Errorf("%w: %s of %s is missing", ErrDamaged, key.Name, key.Space)
		}
		return nil
	}
	if err := decode(key, loaded.record, job); err != nil {
		return err
	}
	if !slices.Contains(tasks.States(), job.State) || job.State == tasks.Running && job.Lease == nil {
		return fmt.Errorf("%w: %s of %s has no valid state", ErrDamaged, key.Name, key.Space)
	}
	return nil
}

// failDamaged puts a failed job, which names the damage, in place of one that cannot be read. An
// update stores it, so the batch goes on. The indexes tell in which state the job was counted.
func (t *Txn) failDamaged(ctx context.Context, n int, loaded *loadedJob, damage error) error {
	if err := t.RequireFeatures(); err != nil {
		return err // The record may be sound, and in a state that is unknown here.
	}
	loaded.job = loop.Job{State: tasks.Failed, Error: damage.Error()}
	if loaded.damaged = true; t.Batch.SpotCheck != nil {
		loaded.job.Coin = loop.CoinUnjudged // It may have been a strike.
	}
	if t.tx == nil {
		return nil
	}
	t.RelyOnBatch() // The record is also missing if the batch has just been deleted.
	for _, state := range tasks.States() {
		found, err := t.ledger.InState(ctx, t.ID, state, n-1, 1)
		if err != nil {
			return err
		}
		if state != tasks.Running && slices.Contains(found, n) {
			loaded.before = footprint{state: state, tally: Counters{inState + string(state): 1}}
		}
	}
	t.tx.Unmark(dueJobsIndex, t.member(n))
	t.tx.Unmark(sentJobsIndex, t.member(n))
	return t.ledger.unqueue(ctx, JobID{t.ID, n})
}

// Damaged reports whether a job that has been read stands in for a damaged record.
func (t *Txn) Damaged(n int) bool { return t.jobs[n].damaged }

// unqueue takes a job, or all jobs of a batch, out of the local lanes without reading their records.
func (l *Ledger) unqueue(ctx context.Context, id JobID) error {
	if !l.local {
		return nil
	}
	prefix := id.Batch + "."
	if id.N > 0 {
		prefix = strings.TrimSuffix(Ready{Job: id}.member(), "0")
	}
	return untilStored(func() error {
		fence, _, err := l.get(ctx, unqueuedKey)
		if err != nil {
			return err
		}
		lengths, _, err := l.LaneLengths(ctx)
		if err != nil {
			return err
		}
		tx := store.NewTx()
		for lane := range lengths {
			members, err := l.members(ctx, readyIndex(lane), everything)
			if err != nil {
				return err
			}
			for _, member := range members {
				if strings.HasPrefix(member, prefix) {
					tx.Unmark(readyIndex(lane), member)
					tx.Add(store.Key{Space: shared, Name: string(lane)}, -1)
				}
			}
		}
		if tx.Empty() {
			return nil
		}
		tx.MakesRoom = true
		tx.Expect(unqueuedKey, fence.Version)
		tx.Put(unqueuedKey, nil)
		return l.store.Commit(ctx, tx)
	})
}

// unqueuedKey is written by each unqueue, so that two at once do not both shorten a lane.
var unqueuedKey = store.Key{Space: shared, Name: "unqueued"}

var everything = store.Span{Max: store.MaxScore, Limit: 1<<31 - 1}

// reindex lists a job in the index of its state and in no other, unless it has changed since it was read.
func (t *Txn) reindex(n int) {
	t.tx.Expect(jobKey(JobID{t.ID, n}), t.jobs[n].record.Version)
	for _, state := range tasks.States() {
		t.tx.Unmark(stateIndex(t.ID, state), strconv.Itoa(n))
	}
	t.tx.Mark(stateIndex(t.ID, t.Job(n).State), strconv.Itoa(n), int64(n))
	t.indexUnreviewed(n)
}
