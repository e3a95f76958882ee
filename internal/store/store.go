// Package store is the little that Redraft asks of a database: versioned records, counters, sorted
// indexes and a clock, all changed by one atomic compare-and-set.
//
// No rule of the product lives in a store, so the implementations cannot drift apart. Package
// storetest holds the suite that each must pass.
package store

import (
	"context"
	"errors"
	"math"
	"time"
)

// ErrConflict reports a commit whose guards no longer held. Nothing was written.
var ErrConflict = errors.New("the store changed since it was read")

// A Store is safe for concurrent use, by any number of processes.
type Store interface {
	// Get reads records and counters as of one moment.
	Get(ctx context.Context, query Query) (Snapshot, error)
	// Range reads an index in order of score, and of member within one score.
	Range(ctx context.Context, index Key, span Span) ([]Entry, error)
	// Commit applies all of tx or none of it. Repeating a commit that wrote a record which it also
	// guarded succeeds and changes nothing, so a lost acknowledgement does no harm.
	Commit(ctx context.Context, tx *Tx) error
	// Drop removes a space's records, its counters and the named indexes. It is not atomic, and
	// never holds up other users for long.
	Drop(ctx context.Context, space string, indexes []string) error
	// Health reports on the room and the durability of the store.
	Health(ctx context.Context) (Health, error)
	Close() error
}

// A Key names a record, a counter or an index; the three do not share names. A space groups what
// is dropped together.
type Key struct{ Space, Name string }

// A Version tells one write of a record from every other. Zero stands for no record.
type Version uint64

// A Record is a value with its version.
type Record struct {
	Value   []byte
	Version Version
}

// Exists reports whether the record was found.
func (r Record) Exists() bool { return r.Version != 0 }

// A Query lists what to read. An empty one reads the clock.
type Query struct {
	Records []Key
	// Counters names a space whose counters are wanted.
	Counters string
}

// A Snapshot answers a [Query].
type Snapshot struct {
	// Now is the store's clock, which all processes share.
	Now time.Time
	// Records are in the order asked for.
	Records []Record
	// Counters leaves out those at zero.
	Counters map[string]int64
}

// An Entry is a member of an index. Scores are exact up to 2^53.
type Entry struct {
	Member string
	Score  int64
}

// MaxScore is above every score.
const MaxScore = 1 << 53

// A Span selects up to Limit entries with scores from Min to Max, both included.
type Span struct {
	Min, Max int64
	Limit    int
	Reverse  bool
}

// Unlimited is the Room of a store that states no limit.
const Unlimited = math.MaxInt64

// Health is what a store says of itself.
type Health struct {
	// Summary names the store for people, without any password.
	Summary string
	// Room is how many more bytes fit.
	Room int64
	// Warnings each name a way in which work could be lost, and the fix.
	Warnings []string
}
