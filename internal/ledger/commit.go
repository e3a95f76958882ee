package ledger

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// A footprint is what a job's record puts into the counters and indexes.
type footprint struct {
	state tasks.State
	epoch int
	lane  Lane // Set while it is queued.
	due   store.Key
	tally Counters

	unreviewed  bool
	heldAttempt int
}

func (l *Ledger) footprintOf(job *loop.Job) footprint {
	f := footprint{state: job.State, epoch: job.Epoch, due: l.dueIndex(job), tally: Tally(job), unreviewed: job.Unreviewed()}
	f.heldAttempt = heldAttempt(job)
	if job.State == tasks.Queued {
		f.lane = RouteOf(job).Lane()
	}
	return f
}

// heldAttempt is the attempt that waits for a person's verdict, or 0.
func heldAttempt(job *loop.Job) int {
	if job.State != tasks.Held {
		return 0
	}
	return len(job.History)
}

func (t *Txn) commit(ctx context.Context) error {
	if err := t.reportHeld(ctx); err != nil {
		return err
	}
	moved, madeRoom := Counters{}, false
	for n, loaded := range t.jobs {
		if t.writeJob(n, loaded, moved) && loaded.after.state != loaded.before.state && !loaded.job.Active() {
			madeRoom = true
		}
	}
	for name, delta := range moved {
		if delta != 0 {
			t.tx.Add(store.Key{Space: t.ID, Name: name}, delta)
		}
	}
	switch encoded := encode(t.Batch); {
	case t.touched || !bytes.Equal(encoded, t.batch.Value):
		t.RelyOnBatch()
		t.tx.Put(t.batchKey(), encoded)
		t.indexBatch(Revisit)
	case madeRoom:
		t.tx.Mark(dueBatchesIndex, t.member(0), score(t.Now.Add(Revisit)))
	case t.putOff > 0:
		t.RelyOnBatch()
		t.indexBatch(t.putOff)
	}
	if t.Gates != nil {
		writeGates(t.tx, t.gates, t.Gates)
	}
	if t.tx.Empty() {
		return nil
	}
	t.tx.MakesRoom = t.Batch.Cancelled // Only a finished batch can be deleted.
	return t.ledger.store.Commit(ctx, t.tx)
}

// writeJob stores a job that has changed, and adds what that does to the counters to moved.
func (t *Txn) writeJob(n int, loaded *loadedJob, moved Counters) (written bool) {
	id, job := JobID{t.ID, n}, &loaded.job
	encoded := encode(job)
	untouched := bytes.Equal(encoded, loaded.record.Value) || !loaded.record.Exists() && job.State == tasks.Waiting
	if untouched && !loaded.keep {
		return false
	}
	t.tx.Expect(jobKey(id), loaded.record.Version)
	t.tx.Put(jobKey(id), encoded)

	before, after := loaded.before, t.ledger.footprintOf(job)
	loaded.written, loaded.after = store.Record{Value: encoded, Version: t.tx.Stamp}, after
	for name, count := range before.tally {
		moved[name] -= count
	}
	for name, count := range after.tally {
		moved[name] += count
	}
	if loaded.damaged {
		moved[replacedJobs]++ // Its share of the other counters is not known.
	}
	t.indexState(n, before.state, after.state)
	if before.unreviewed != after.unreviewed {
		t.indexUnreviewed(n)
	}
	t.indexLane(id, job, before, after)
	t.indexDue(n, job, before.due, after.due)
	return true
}

func (t *Txn) indexState(n int, before, after tasks.State) {
	from, to := stateIndex(t.ID, before), stateIndex(t.ID, after)
	if from == to {
		return
	}
	if before != "" {
		t.tx.Unmark(from, strconv.Itoa(n))
	}
	t.tx.Mark(to, strconv.Itoa(n), int64(n))
	// A job that went back to waiting must be released again, and one that ended may unblock later steps.
	if after == tasks.Waiting && before != "" || after.Ended() && t.Batch.Width > 1 {
		t.Wake(n)
	}
}

func (t *Txn) indexUnreviewed(n int) {
	if t.Job(n).Unreviewed() {
		t.tx.Mark(unreviewedIndex(t.ID), strconv.Itoa(n), int64(n))
	} else {
		t.tx.Unmark(unreviewedIndex(t.ID), strconv.Itoa(n))
	}
}

// indexLane keeps the length of each lane and, in a local ledger, the lane itself.
func (t *Txn) indexLane(id JobID, job *loop.Job, before, after footprint) {
	if before.lane != after.lane {
		t.countLane(before.lane, -1)
		t.countLane(after.lane, 1)
	}
	if t.ledger.local && before.lane != "" {
		t.tx.Unmark(readyIndex(before.lane), Ready{id, before.epoch, t.Batch.Priority}.member())
	}
	if t.ledger.local && after.lane != "" {
		t.tx.Mark(readyIndex(after.lane), Ready{id, after.epoch, t.Batch.Priority}.member(), max(score(t.Now), score(job.NotBefore)))
	}
}

func (t *Txn) countLane(lane Lane, delta int64) {
	if lane != "" {
		t.tx.Add(store.Key{Space: shared, Name: string(lane)}, delta)
	}
}

// Enqueued returns the jobs that an update put in the queue and that may start at once.
func (t *Txn) Enqueued() []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.jobs)), func(n int) bool {
		job := t.Job(n)
		return job.State != tasks.Queued || job.Epoch == t.jobs[n].before.epoch || job.NotBefore.After(t.Now)
	})
}
