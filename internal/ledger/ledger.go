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
	"sync"
	"sync/atomic"
	"time"

	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/internal/tree"
)

// ErrDamaged marks a record that cannot be read. Trying again will not help.
var ErrDamaged = errors.New("a stored record is damaged")

// Each batch has a space, named by its id. What concerns all batches is in this one.
const shared = "shared"

// The shared records and indexes.
var (
	formatKey = store.Key{Space: shared, Name: "format"}
	gatesKey  = store.Key{Space: shared, Name: "gates"}

	dueJobsIndex    = store.Key{Space: shared, Name: "due-jobs"}    // Jobs, by when their lease or their delay ends.
	sentJobsIndex   = store.Key{Space: shared, Name: "sent-jobs"}   // Jobs, by when to make sure that their delivery is still queued.
	dueBatchesIndex = store.Key{Space: shared, Name: "due-batches"} // Unfinished batches, by when to advance them.
	trashIndex      = store.Key{Space: shared, Name: "trash"}       // Spaces, by when they may be dropped.
	processesIndex  = store.Key{Space: shared, Name: "processes"}   // By when they count as dead.
)

func readyIndex(lane Lane) store.Key { return store.Key{Space: shared, Name: "ready/" + string(lane)} }

func planKey(batch string) store.Key { return store.Key{Space: batch, Name: "plan"} }
func jobKey(id JobID) store.Key      { return store.Key{Space: id.Batch, Name: "job/" + strconv.Itoa(id.N)} }

// A Ledger is safe for concurrent use.
type Ledger struct {
	store store.Store
	local bool
	// features are those that this program knows.
	features []string
	// unsupported holds the features of each batch that was read and needs one that is not known.
	unsupported sync.Map

	outboxEnabled bool
	wroteEvents   atomic.Bool

	// Only what was staged at submission is cached. A job's own texts can change when the store loses writes.
	plans    *cache[*Plan]
	contexts *cache[string]
	// A tree is named by its hash, so it cannot change either.
	trees *cache[*tree.Tree]
}

// Open writes nothing, and refuses a store in a format after [Format]. A local ledger is its own queue:
// it keeps an index of the jobs that are ready.
func Open(ctx context.Context, s store.Store, local bool) (*Ledger, error) {
	l := newLedger(s, local, knownFeatures)
	if _, _, err := l.readFormat(ctx); err != nil {
		return nil, err
	}
	return l, nil
}

func newLedger(s store.Store, local bool, features []string) *Ledger {
	return &Ledger{
		store: s, local: local, features: features,
		plans: newCache[*Plan](256, 32<<20), contexts: newCache[string](4096, 64<<20), trees: newCache[*tree.Tree](64, 64<<20),
	}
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

// untilStored calls try until it meets no conflict. It cannot stall the store, since each conflict means
// that another writer has committed.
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

// decode unmarshals a record. If there is none, it changes nothing and returns nil.
func decode[T any](key store.Key, record store.Record, into *T) error {
	if !record.Exists() {
		return nil
	}
	if err := json.Unmarshal(record.Value, into); err != nil {
		return fmt.Errorf("%w: %s of %s: %w", ErrDamaged, key.Name, key.Space, err)
	}
	return nil
}
