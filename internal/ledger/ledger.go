// Package ledger is the stored form of batches and jobs: which records there are, and how the
// counters and indexes follow from them.
//
// Callers change jobs and batches through [Ledger.Update]. The ledger derives all the rest, in the
// same commit, so a counter or an index cannot disagree with the records.
package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/redraft/redraft/internal/store"
)

// Format is the version of everything that this package and package loop store.
const Format = 1

// ErrDamaged marks a record that cannot be read. Trying again will not help.
var ErrDamaged = errors.New("a stored record is damaged")

// ErrNewer marks a store that a later release has written, which this one must leave alone.
var ErrNewer = errors.New("a newer Redraft wrote this store")

// Each batch has a space, named by its id. What concerns all batches is in this one.
const shared = "shared"

// The shared records and indexes.
var (
	formatKey = store.Key{Space: shared, Name: "format"}
	gatesKey  = store.Key{Space: shared, Name: "gates"}

	batchesIndex    = store.Key{Space: shared, Name: "batches"}     // By time of submission.
	dueJobsIndex    = store.Key{Space: shared, Name: "due-jobs"}    // Jobs, by when their lease or their delay ends.
	sentJobsIndex   = store.Key{Space: shared, Name: "sent-jobs"}   // Jobs, by when to make sure that their task is still there.
	dueBatchesIndex = store.Key{Space: shared, Name: "due-batches"} // Unfinished batches, by when to advance them.
	trashIndex      = store.Key{Space: shared, Name: "trash"}       // Spaces, by when they may be dropped.
	processesIndex  = store.Key{Space: shared, Name: "processes"}   // By when they count as dead.
)

func readyIndex(lane Lane) store.Key { return store.Key{Space: shared, Name: "ready/" + string(lane)} }

func batchKey(batch string) store.Key { return store.Key{Space: batch, Name: "batch"} }
func planKey(batch string) store.Key  { return store.Key{Space: batch, Name: "plan"} }
func jobKey(id JobID) store.Key       { return store.Key{Space: id.Batch, Name: "job/" + strconv.Itoa(id.N)} }

// A Ledger is safe for concurrent use.
type Ledger struct {
	store store.Store
	local bool

	// Only what was staged at submission is cached. A job's own texts can change when the store loses writes.
	plans    *cache[*Plan]
	contexts *cache[string]
}

// Open refuses a store that a later format has written. A local ledger is its own queue: it keeps
// an index of the jobs that are ready.
func Open(ctx context.Context, s store.Store, local bool) (*Ledger, error) {
	l := &Ledger{store: s, local: local, plans: newCache[*Plan](256, 32<<20), contexts: newCache[string](4096, 64<<20)}
	record, _, err := l.get(ctx, formatKey)
	if err != nil {
		return nil, err
	}
	return l, checkFormat(record)
}

func checkFormat(record store.Record) error {
	if found := string(record.Value); record.Exists() && found != strconv.Itoa(Format) {
		return fmt.Errorf("%w (format %s, and this one reads %d); upgrade Redraft", ErrNewer, found, Format)
	}
	return nil
}

// Local reports whether the ledger is its own queue.
func (l *Ledger) Local() bool { return l.local }

// Health reports on the store.
func (l *Ledger) Health(ctx context.Context) (store.Health, error) {
	health, err := l.store.Health(ctx)
	if err != nil {
		return health, err
	}
	gates, _, err := l.get(ctx, gatesKey)
	if _, damage := decodeGates(gates); damage != nil {
		health.Warnings = append(health.Warnings, damage.Error()+"; the stored waits are lost, and the next call replaces the record")
	}
	return health, err
}

// Now reads the store's clock.
func (l *Ledger) Now(ctx context.Context) (time.Time, error) {
	snapshot, err := l.store.Get(ctx, store.Query{})
	return snapshot.Now, err
}

// get reads one record and the clock.
func (l *Ledger) get(ctx context.Context, key store.Key) (store.Record, time.Time, error) {
	snapshot, err := l.store.Get(ctx, store.Query{Records: []store.Key{key}})
	if err != nil {
		return store.Record{}, time.Time{}, err
	}
	return snapshot.Records[0], snapshot.Now, nil
}

// members reads an index without its scores.
func (l *Ledger) members(ctx context.Context, index store.Key, span store.Span) ([]string, error) {
	entries, err := l.store.Range(ctx, index, span)
	members := make([]string, len(entries))
	for i, entry := range entries {
		members[i] = entry.Member
	}
	return members, err
}

// untilStored calls try until it meets no conflict. Each conflict means that another has made
// progress.
func untilStored(try func() error) error {
	for {
		if err := try(); !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}

func score(t time.Time) int64 { return t.UnixMicro() }

// encode is for the stored types, none of which can fail to marshal.
func encode[T any](value T) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

// decode leaves into alone if there is no record.
func decode[T any](key store.Key, record store.Record, into *T) error {
	if !record.Exists() {
		return nil
	}
	if err := json.Unmarshal(record.Value, into); err != nil {
		return fmt.Errorf("%w: %s of %s: %w", ErrDamaged, key.Name, key.Space, err)
	}
	return nil
}
