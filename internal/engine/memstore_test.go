package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/internal/store/storetest"
)

// A memStore is a store whose clock and commits a test can interfere with.
type memStore struct {
	mu       sync.Mutex
	records  map[store.Key]store.Record
	counters map[store.Key]int64
	indexes  map[store.Key]map[string]int64
	// writes counts the commits that were applied.
	writes int
	// reads counts the records and index entries that were asked for.
	reads int

	now func() time.Time
	// around is given each commit to apply, as often as it likes.
	around func(apply func() error) error
}

func newMemStore() *memStore {
	return &memStore{
		records: map[store.Key]store.Record{}, counters: map[store.Key]int64{}, indexes: map[store.Key]map[string]int64{},
		now: time.Now, around: func(apply func() error) error { return apply() },
	}
}

func TestMemStoreConforms(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return newMemStore() })
}

func (m *memStore) Get(_ context.Context, query store.Query) (store.Snapshot, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	snapshot := store.Snapshot{Now: m.now(), Counters: map[string]int64{}}
	m.reads += len(query.Records)
	for _, key := range query.Records {
		record := m.records[key]
		snapshot.Records = append(snapshot.Records, store.Record{Value: slices.Clone(record.Value), Version: record.Version})
	}
	for key, n := range m.counters {
		if key.Space == query.Counters && n != 0 {
			snapshot.Counters[key.Name] = n
		}
	}
	return snapshot, nil
}

func (m *memStore) Range(_ context.Context, index store.Key, span store.Span) ([]store.Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var entries []store.Entry
	for member, score := range m.indexes[index] {
		if span.Min <= score && score <= span.Max {
			entries = append(entries, store.Entry{Member: member, Score: score})
		}
	}
	slices.SortFunc(entries, func(a, b store.Entry) int {
		return cmp.Or(cmp.Compare(a.Score, b.Score), cmp.Compare(a.Member, b.Member))
	})
	if span.Reverse {
		slices.Reverse(entries)
	}
	m.reads += min(len(entries), span.Limit)
	return entries[:min(len(entries), span.Limit)], nil
}

func (m *memStore) Commit(_ context.Context, tx *store.Tx) error {
	return m.around(func() error { return m.apply(tx) })
}

func (m *memStore) apply(tx *store.Tx) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, guard := range tx.Versions {
		if version := m.records[guard.Key].Version; version == tx.Stamp {
			return nil
		} else if version != guard.Version {
			return store.ErrConflict
		}
	}
	if slices.ContainsFunc(tx.Ceilings, func(c store.Count) bool { return m.counters[c.Key] > c.N }) {
		return store.ErrConflict
	}
	m.writes++
	for _, put := range tx.Puts {
		m.records[put.Key] = store.Record{Value: put.Value, Version: tx.Stamp}
	}
	for _, key := range tx.Deletes {
		delete(m.records, key)
	}
	for _, add := range tx.Adds {
		m.counters[add.Key] += add.N
	}
	for _, mark := range tx.Unmarks {
		delete(m.indexes[mark.Index], mark.Member)
	}
	for _, mark := range tx.Marks {
		if m.indexes[mark.Index] == nil {
			m.indexes[mark.Index] = map[string]int64{}
		}
		m.indexes[mark.Index][mark.Member] = mark.Score
	}
	return nil
}

func (m *memStore) Drop(_ context.Context, space string, indexes []string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.records, func(key store.Key, _ store.Record) bool { return key.Space == space })
	maps.DeleteFunc(m.counters, func(key store.Key, _ int64) bool { return key.Space == space })
	for _, name := range indexes {
		delete(m.indexes, store.Key{Space: space, Name: name})
	}
	return nil
}

func (*memStore) Health(context.Context) (store.Health, error) {
	return store.Health{Room: store.Unlimited}, nil
}

func (*memStore) Close() error { return nil }

// snapshot returns a function that takes the store back to how it is now.
func (m *memStore) snapshot() (restore func()) {
	records, counters, indexes := maps.Clone(m.records), maps.Clone(m.counters), maps.Clone(m.indexes)
	for key, index := range indexes {
		indexes[key] = maps.Clone(index)
	}
	return func() { m.records, m.counters, m.indexes, m.writes = records, counters, indexes, m.writes+1 }
}
