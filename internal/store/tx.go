package store

import "math/rand/v2"

// A Tx is a set of guards and the writes that they protect. Build one with [NewTx].
type Tx struct {
	// Stamp becomes the version of every record that is put.
	Stamp Version
	// MakesRoom marks a step towards deleting data, which even a full store should take if it can.
	MakesRoom bool

	Versions []VersionGuard
	Ceilings []Count // Each counter must be at most N before the commit.

	Puts    []Put
	Deletes []Key
	Adds    []Count
	// A Mark beats an Unmark of the same member.
	Unmarks []Mark
	Marks   []Mark
}

// A VersionGuard holds while the record has that version.
type VersionGuard struct {
	Key     Key
	Version Version
}

// A Put writes a record.
type Put struct {
	Key   Key
	Value []byte
}

// A Count is an amount for a counter.
type Count struct {
	Key Key
	N   int64
}

// A Mark is an entry of the named index.
type Mark struct {
	Index Key
	Entry
}

// NewTx returns an empty transaction with a stamp of its own.
func NewTx() *Tx { return &Tx{Stamp: Version(rand.Uint64() | 1)} }

// Expect guards the transaction with a record's version.
func (tx *Tx) Expect(key Key, version Version) {
	tx.Versions = append(tx.Versions, VersionGuard{key, version})
}

// ExpectAtMost guards the transaction with a ceiling on a counter.
func (tx *Tx) ExpectAtMost(counter Key, n int64) {
	tx.Ceilings = append(tx.Ceilings, Count{counter, n})
}

// Put writes a record.
func (tx *Tx) Put(key Key, value []byte) { tx.Puts = append(tx.Puts, Put{key, value}) }

// Delete removes a record.
func (tx *Tx) Delete(key Key) { tx.Deletes = append(tx.Deletes, key) }

// Add moves a counter.
func (tx *Tx) Add(counter Key, delta int64) { tx.Adds = append(tx.Adds, Count{counter, delta}) }

// Mark adds a member to an index, or changes its score.
func (tx *Tx) Mark(index Key, member string, score int64) {
	tx.Marks = append(tx.Marks, Mark{index, Entry{member, score}})
}

// Unmark takes a member out of an index.
func (tx *Tx) Unmark(index Key, member string) {
	tx.Unmarks = append(tx.Unmarks, Mark{index, Entry{Member: member}})
}

// Empty reports whether the transaction writes nothing.
func (tx *Tx) Empty() bool {
	return len(tx.Puts)+len(tx.Deletes)+len(tx.Adds)+len(tx.Unmarks)+len(tx.Marks) == 0
}
