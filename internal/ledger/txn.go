package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// Want lists what to read beside the batch's record, all as of one moment.
type Want struct {
	Jobs     []int
	Counters bool
	Gates    bool
}

// A Txn is one batch as it was read. Within [Ledger.Update], changes to its Batch, its Gates and
// its jobs are stored together, provided that nobody else has changed the same records.
type Txn struct {
	ID string
	// Now is the store's clock.
	Now      time.Time
	Batch    Batch
	Counters Counters
	Gates    gate.Table

	ledger  *Ledger
	readAt  time.Time
	tx      *store.Tx // Nil for a plain read.
	layout  layout
	batch   store.Record
	gates   store.Record
	jobs    map[int]*loadedJob
	touched bool
	putOff  time.Duration
}

// A loadedJob is a job, and the record that it was read from.
type loadedJob struct {
	job    loop.Job
	record store.Record
	// before is what the record had put into the counters and indexes.
	before  footprint
	keep    bool
	damaged bool
	// written and after are the record and its footprint once the job has been committed.
	written store.Record
	after   footprint
}

// Read returns a batch and what is wanted of it. Changes to it are not stored.
func (l *Ledger) Read(ctx context.Context, batch string, want Want) (*Txn, error) {
	return l.read(ctx, batch, want, nil)
}

func (l *Ledger) read(ctx context.Context, batch string, want Want, tx *store.Tx) (*Txn, error) {
	t := &Txn{ID: batch, ledger: l, readAt: time.Now(), tx: tx, jobs: map[int]*loadedJob{}}
	query := store.Query{Records: append(t.jobKeys(want.Jobs), batchKeys(batch)...)}
	if want.Gates {
		query.Records = append(query.Records, gatesKey)
	}
	if want.Counters {
		query.Counters = batch
	}
	snapshot, err := l.store.Get(ctx, query)
	if err != nil {
		return nil, err
	}
	t.Now, t.Counters = snapshot.Now.UTC(), snapshot.Counters
	t.batch, t.layout = pickBatch(snapshot.Records[len(want.Jobs):])
	if !t.batch.Exists() {
		return nil, unknownBatch(batch)
	}
	if err := t.decodeBatch(); err != nil {
		return nil, err
	}
	if want.Gates {
		t.gates = snapshot.Records[len(snapshot.Records)-1]
		t.Gates, _ = decodeGates(t.gates)
	}
	return t, t.take(ctx, want.Jobs, snapshot.Records)
}

// Update reads, calls change and commits. After a conflict it does all three again, so change must
// leave no trace outside the Txn that a second call would not overwrite. It refuses a batch that needs
// a feature which this program lacks, with [ErrUnsupported].
func (l *Ledger) Update(ctx context.Context, batch string, want Want, change func(*Txn) error) (t *Txn, err error) {
	err = untilStored(func() error {
		if t, err = l.read(ctx, batch, want, store.NewTx()); err != nil {
			return err
		}
		if err := change(t); err != nil {
			return err
		}
		return t.commit(ctx)
	})
	if errors.Is(err, errDamagedBatch) { // Its jobs must not stay at the head of a lane.
		err = errors.Join(err, l.unqueue(ctx, JobID{Batch: batch}))
	}
	return t, err
}

// Continue is [Ledger.Update] starting from the state that an earlier update, before, committed. That
// saves the read unless the jobs or the gates have changed since, so change may see an outdated Batch.
// Continue modifies before, so the caller must not use it again.
func (l *Ledger) Continue(ctx context.Context, before *Txn, change func(*Txn) error) (*Txn, error) {
	t := *before
	t.tx, t.Now = store.NewTx(), before.Now.Add(time.Since(before.readAt))
	if l.local {
		t.Now = time.Now().UTC() // The estimate runs a little ahead, which would delay a ready row.
	}
	want := Want{Jobs: slices.Collect(maps.Keys(t.jobs)), Gates: true}
	for _, loaded := range t.jobs {
		loaded.record, loaded.before, loaded.keep = loaded.written, loaded.after, true
	}
	t.tx.Expect(gatesKey, t.gates.Version)
	err := change(&t)
	if err == nil {
		err = t.commit(ctx)
	}
	if errors.Is(err, store.ErrConflict) {
		return l.Update(ctx, t.ID, want, change)
	}
	return &t, err
}

// ReadOnly returns the batch as it stands in the update. Jobs that are loaded into it are no part of the update.
func (t *Txn) ReadOnly() *Txn {
	copied := *t
	copied.tx, copied.jobs = nil, map[int]*loadedJob{}
	return &copied
}

// Load reads more jobs.
func (t *Txn) Load(ctx context.Context, numbers []int) error {
	numbers = slices.DeleteFunc(slices.Clone(numbers), func(n int) bool { return t.jobs[n] != nil })
	if len(numbers) == 0 {
		return nil
	}
	snapshot, err := t.ledger.store.Get(ctx, store.Query{Records: t.jobKeys(numbers)})
	if err != nil {
		return err
	}
	return t.take(ctx, numbers, snapshot.Records)
}

// LoadCounters reads the counters as they are now.
func (t *Txn) LoadCounters(ctx context.Context) error {
	snapshot, err := t.ledger.store.Get(ctx, store.Query{Counters: t.ID})
	t.Counters = snapshot.Counters
	return err
}

func (t *Txn) jobKeys(numbers []int) []store.Key {
	keys := make([]store.Key, len(numbers), len(numbers)+3)
	for i, n := range numbers {
		keys[i] = jobKey(JobID{t.ID, n})
	}
	return keys
}

func (t *Txn) take(ctx context.Context, numbers []int, records []store.Record) error {
	for i, n := range numbers {
		if n > t.Batch.Total() {
			return fault.NotFoundf("batch %s has no job %d; its jobs are 1 to %d", t.ID, n, t.Batch.Total())
		}
		loaded := &loadedJob{record: records[i]}
		if damage := t.decodeJob(n, loaded); damage != nil {
			if err := t.failDamaged(ctx, n, loaded, damage); err != nil {
				return err
			}
		} else if t.tx != nil && loaded.record.Exists() {
			loaded.before = t.ledger.footprintOf(&loaded.job)
		}
		t.jobs[n] = loaded
	}
	return nil
}

// Job returns a job that has been read, to look at or to change. One with no record is waiting.
func (t *Txn) Job(n int) *loop.Job { return &t.jobs[n].job }

// State returns a job's state as users see it: the cancel of a batch covers jobs with no record.
func (t *Txn) State(n int) tasks.State {
	if t.Batch.Cancelled && !t.jobs[n].record.Exists() {
		return tasks.Cancelled
	}
	return t.Job(n).State
}

// Keep writes a job even if it has not changed, so that a waiting job gets a record.
func (t *Txn) Keep(n int) { t.jobs[n].keep = true }

// Touch writes the batch even if it has not changed, so that this update and any other that
// touches it exclude each other.
func (t *Txn) Touch() { t.touched = true }

// RelyOnBatch lets the update through only if the batch is still as it was read.
func (t *Txn) RelyOnBatch() { t.tx.Expect(t.batchKey(), t.batch.Version) }

// PutTexts stores new texts.
func (t *Txn) PutTexts(texts loop.Texts) {
	for name, text := range texts {
		t.tx.Put(store.Key{Space: t.ID, Name: name}, []byte(text))
	}
}

// Same reports whether the batch and its counters stood still between two reads.
func (t *Txn) Same(other *Txn) bool {
	return t.batch.Version == other.batch.Version && maps.Equal(t.Counters, other.Counters)
}

func (t *Txn) batchKey() store.Key { return t.layout.batchKey(t.ID) }

// member spells job n, or the batch itself for 0, as the sweeper's indexes hold it.
func (t *Txn) member(n int) string { return t.layout.member(JobID{t.ID, n}) }

func unknownBatch(id string) error {
	return fault.NotFoundf("there is no batch %s; \"redraft list\" shows those in this store", id)
}
