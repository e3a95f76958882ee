package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/store"
)

const (
	// A chunk of staging is small enough not to hold up the store's other users.
	chunkTexts = 1000
	chunkBytes = 1 << 20
	// abandonedAfter is how long a submission may be silent before its staging is swept.
	abandonedAfter = 10 * time.Minute
	// roomPerJob is a low guess at what a job takes beyond its input: its record and a short draft.
	roomPerJob = 2 << 10
)

func stagingKey(batch string) store.Key { return store.Key{Space: batch, Name: "staging"} }
func userKey(key string) store.Key      { return store.Key{Space: shared, Name: "key/" + key} }
func digestKey(sum string) store.Key    { return store.Key{Space: shared, Name: "digest/" + sum} }

// A Staging collects a new batch's texts, where nobody sees them until one commit publishes it.
// If that never comes, the sweeper drops them.
type Staging struct {
	ledger *Ledger
	id     string
	plan   *Plan
	// version is that of the staging record, which the sweeper removes first.
	version store.Version
	// expires is when the sweeper may drop what has been written, or zero if nothing has.
	expires time.Time
	tx      *store.Tx
	pending int

	health store.Health
	needed int64

	abridger *abridger
	// mayAbridge is set if the batch may be format 2.
	mayAbridge bool
}

// Stage begins a batch. Its plan is stored last, so the caller may still add to it.
func (l *Ledger) Stage(ctx context.Context, plan *Plan) (*Staging, error) {
	health, err := l.store.Health(ctx)
	if err != nil {
		return nil, err
	}
	s := &Staging{ledger: l, id: uuid.NewString(), plan: plan, tx: store.NewTx(), health: health, abridger: newAbridger()}
	s.mayAbridge, err = l.PrefersFormat2(ctx)
	return s, err
}

// Require says which features the batch needs so far. Any makes it format 2, in which it takes less room.
func (s *Staging) Require(features []string) { s.mayAbridge = s.mayAbridge || len(features) > 0 }

// Put stages a text.
func (s *Staging) Put(ctx context.Context, key string, text []byte) error {
	if number, isInput := strings.CutPrefix(key, inputPrefix); isInput && len(s.plan.Templates) == 0 {
		// The first task comes before its features are known, and later ones may refer to it.
		if unit, _ := strconv.Atoi(number); s.mayAbridge || unit == 0 {
			text = s.abridger.abridge(unit, text)
		}
	}
	s.tx.Put(store.Key{Space: s.id, Name: key}, text)
	s.pending += len(text)
	if err := s.reserve(int64(len(text))); err != nil || s.pending < chunkBytes && len(s.tx.Puts) < chunkTexts {
		return err
	}
	return s.flush(ctx)
}

func (s *Staging) putPlan(ctx context.Context) error {
	stored := storedPlan{Plan: s.plan}
	for i, template := range s.plan.Templates {
		text := encode(template)
		if s.mayAbridge {
			text = s.abridger.abridge(i, text)
		}
		stored.Templates = append(stored.Templates, text)
	}
	return s.Put(ctx, planKey(s.id).Name, encode(stored))
}

// unabridge stages the plan and the tasks again, whole, so that the batch can be format 1.
func (s *Staging) unabridge(ctx context.Context, units int) error {
	s.mayAbridge, s.abridger = false, newAbridger()
	if err := s.flush(ctx); err != nil {
		return err
	}
	if len(s.plan.Templates) > 0 {
		return s.putPlan(ctx)
	}
	for unit := range units {
		texts := loop.Texts{}
		if err := s.ledger.Fetch(ctx, s.id, texts, inputKey(unit)); err != nil {
			return err
		}
		task, err := s.plan.Template(unit+1, texts)
		if err == nil {
			err = s.Put(ctx, inputKey(unit), encode(task))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Staging) flush(ctx context.Context) error {
	now, err := s.ledger.Now(ctx)
	if err != nil {
		return err
	}
	s.tx.Expect(stagingKey(s.id), s.version)
	s.tx.Put(stagingKey(s.id), nil)
	s.tx.Mark(trashIndex, s.id, score(now.Add(abandonedAfter)))
	if err := s.ledger.store.Commit(ctx, s.tx); errors.Is(err, store.ErrConflict) {
		return errSwept
	} else if err != nil {
		return err
	}
	s.version, s.tx, s.pending, s.expires = s.tx.Stamp, store.NewTx(), 0, now.Add(abandonedAfter)
	return nil
}

var errSwept = fmt.Errorf("the submission was silent for over %v and was dropped; submit it again", abandonedAfter)

// ReserveJobs refuses the batch unless that many more jobs would fit in the store.
func (s *Staging) ReserveJobs(jobs int) error { return s.reserve(int64(jobs) * roomPerJob) }

func (s *Staging) reserve(bytes int64) error {
	if s.needed += bytes; s.needed > s.health.Room {
		return fault.Invalidf("the batch will not fit in %s, which has %d MiB free; "+
			"submit less at once, delete old batches (redraft delete --older-than 30d), or give it more room",
			s.health.Summary, max(s.health.Room, 0)>>20)
	}
	return nil
}

// Publish makes the batch exist and returns its id. It returns an earlier batch instead, as
// existing, if that has the same key, or if reuse is set and it is unfinished and has the same tasks.
// Otherwise confirm may still refuse it. A trial is never given an unfinished batch that would not stop where it does.
//
// The first batch with features raises the store to format 2 in the same commit. It is refused while a
// process that reads only format 1 is alive, unless format 2 would only save room: then it is stored in format 1.
func (s *Staging) Publish(ctx context.Context, batch Batch, reuse bool, confirm func() error) (id string, existing bool, err error) {
	if err := s.ledger.requireFeatures(batch.Features); err != nil {
		return "", false, err
	}
	if err := s.putPlan(ctx); err != nil {
		return "", false, err
	}
	err = untilStored(func() error {
		id, err = s.publish(ctx, batch, reuse, confirm)
		return err
	})
	return id, id != s.id, err
}

func (s *Staging) publish(ctx context.Context, batch Batch, reuse bool, confirm func() error) (string, error) {
	required := batch.Features
	if s.abridger.used {
		batch.Features = append(slices.Clip(required), spec.SharedFields)
	}
	layout := layoutOf(&batch)
	snapshot, err := s.ledger.store.Get(ctx, store.Query{
		Records: []store.Key{layout.batchKey(s.id), stagingKey(s.id), userKey(batch.Key), digestKey(batch.Digest), formatKey},
	})
	if err != nil {
		return "", err
	}
	formatRecord := snapshot.Records[4]
	format, err := parseFormat(formatRecord)
	if err != nil {
		return "", err
	}
	published, staging, byKey, byDigest := snapshot.Records[0], snapshot.Records[1], snapshot.Records[2], snapshot.Records[3]
	switch {
	case published.Exists(): // Only the acknowledgement was lost.
		return s.id, nil
	case staging.Version != s.version:
		return "", errSwept
	case layout == format2 && !s.expires.IsZero() && snapshot.Now.After(s.expires.Add(-time.Minute)):
		return "", errSwept // A format-1 sweeper may be about to drop the space, and would not see this batch in it.
	case byKey.Exists():
		// The key of a batch whose record is gone is free.
		if err := s.requireSameTasks(ctx, string(byKey.Value), batch); !errors.Is(err, fault.ErrNotFound) {
			return string(byKey.Value), err
		}
	}
	twin, err := s.ledger.openBatch(ctx, string(byDigest.Value))
	continues := twin != nil && reuse && batch.Key == ""
	if err != nil || continues && batch.stopsWith(twin) {
		return string(byDigest.Value), err
	}
	if layout == format2 && format < 2 {
		err := s.ledger.requireNoFormat1Process(ctx, snapshot.Now, required)
		if errors.Is(err, fault.ErrInvalid) && len(required) == 0 { // One has started since the staging began.
			err = cmp.Or(s.unabridge(ctx, batch.Units), store.ErrConflict)
		}
		if err != nil {
			return "", err
		}
	}
	if err := confirm(); err != nil {
		return "", err
	}

	tx := store.NewTx()
	tx.Expect(layout.batchKey(s.id), 0)
	tx.Expect(stagingKey(s.id), s.version)
	tx.Puts = append(tx.Puts, s.tx.Puts...)
	if batch.Key != "" {
		tx.Expect(userKey(batch.Key), byKey.Version)
		tx.Put(userKey(batch.Key), []byte(s.id))
	}
	// A trial takes the place of the twin that it could not continue, so that the next run finds the trial.
	if s.ledger.local && (twin == nil || continues) {
		tx.Expect(digestKey(batch.Digest), byDigest.Version)
		tx.Put(digestKey(batch.Digest), []byte(s.id))
	}
	batch.Created = snapshot.Now.UTC()
	tx.Put(layout.batchKey(s.id), encode(batch))
	tx.Expect(formatKey, formatRecord.Version)
	if format < int(layout) {
		tx.Put(formatKey, []byte(strconv.Itoa(int(layout))))
	}
	tx.Delete(stagingKey(s.id))
	tx.Unmark(trashIndex, s.id)
	tx.Mark(layout.batchesIndex(), s.id, score(snapshot.Now))
	tx.Mark(dueBatchesIndex, layout.member(JobID{Batch: s.id}), score(snapshot.Now))
	return s.id, s.ledger.store.Commit(ctx, tx)
}

func (s *Staging) requireSameTasks(ctx context.Context, earlier string, batch Batch) error {
	t, err := s.ledger.Read(ctx, earlier, Want{Counters: batch.Trial > 0})
	switch {
	case err != nil:
		return err
	case t.Batch.Digest != batch.Digest:
		return fault.Invalid(fault.Conflictf("the key %q belongs to batch %s, which has other tasks; choose a new key", batch.Key, earlier))
	case !batch.stopsWith(&t.Batch) && t.hasWorkLeft():
		return fault.Invalid(fault.Conflictf("the key %q belongs to batch %s, which would not stop after the first %d; "+
			"choose a new key for a trial, or leave out first to go on with that batch", batch.Key, earlier, batch.Trial))
	}
	return nil
}

// stopsWith reports whether going on with an earlier batch of the same tasks keeps to b's trial, if it has one.
func (b *Batch) stopsWith(earlier *Batch) bool {
	return b.Trial == 0 || b.Openable() == earlier.Openable()
}

// hasWorkLeft needs the counters.
func (t *Txn) hasWorkLeft() bool { return !t.Batch.Cancelled && !t.Counters.Finished(&t.Batch) }

// openBatch returns the batch if there is one and it has work left, and otherwise nil.
func (l *Ledger) openBatch(ctx context.Context, batch string) (*Batch, error) {
	if batch == "" {
		return nil, nil
	}
	t, err := l.Read(ctx, batch, Want{Counters: true})
	if errors.Is(err, fault.ErrNotFound) || errors.Is(err, ErrDamaged) {
		return nil, nil
	}
	if err != nil || !t.hasWorkLeft() {
		return nil, err
	}
	return &t.Batch, nil
}

// Discard drops what was staged, unless it has been published.
func (s *Staging) Discard(ctx context.Context) error {
	if s.version == 0 {
		return nil
	}
	return s.ledger.drop(ctx, s.id)
}
