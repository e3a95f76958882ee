// Package storetest is the conformance suite that every [store.Store] passes.
package storetest

import (
	"errors"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/store"
)

// Run runs the suite. Each call of open returns an empty store, which the suite closes.
func Run(t *testing.T, open func(*testing.T) store.Store) {
	for name, test := range map[string]func(suite){
		"records hold any bytes":          recordsHoldAnyBytes,
		"a conflict writes nothing":       conflictWritesNothing,
		"a replay changes nothing":        replayChangesNothing,
		"a ceiling admits exactly enough": ceilingAdmitsExactlyEnough,
		"no update is lost":               noUpdateIsLost,
		"indexes are ordered":             indexesAreOrdered,
		"drop spares other spaces":        dropSparesOtherSpaces,
		"the clock is near ours":          clockIsNearOurs,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := open(t)
			defer s.Close()
			test(suite{t, s})
		})
	}
}

var (
	record  = store.Key{Space: "a", Name: "record"}
	counter = store.Key{Space: "a", Name: "counter"}
	index   = store.Key{Space: "a", Name: "index"}
	all     = store.Span{Max: store.MaxScore, Limit: 100}
)

type suite struct {
	*testing.T
	store store.Store
}

func (s suite) get(key store.Key) store.Snapshot {
	snapshot, err := s.store.Get(s.Context(), store.Query{Records: []store.Key{key}, Counters: key.Space})
	s.equal("error", err, nil)
	return snapshot
}

func (s suite) entries(span store.Span) []store.Entry {
	entries, err := s.store.Range(s.Context(), index, span)
	s.equal("error", err, nil)
	return entries
}

// commit reports whether the transaction that build fills was applied.
func (s suite) commit(build func(*store.Tx)) bool {
	tx := store.NewTx()
	build(tx)
	err := s.store.Commit(s.Context(), tx)
	if err != nil && !errors.Is(err, store.ErrConflict) {
		s.Error(err)
	}
	return err == nil
}

func (s suite) equal(what string, got, want any) {
	s.Helper()
	if !cmp.Equal(got, want) {
		s.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func recordsHoldAnyBytes(s suite) {
	for _, value := range []string{"", "\x00\xff'\"; DROP TABLE records", "é"} {
		s.commit(func(tx *store.Tx) { tx.Put(record, []byte(value)) })
		found := s.get(record).Records[0]
		s.equal("exists", found.Exists(), true)
		s.equal("value", string(found.Value), value)
	}
	s.commit(func(tx *store.Tx) { tx.Delete(record) })
	s.equal("exists after Delete", s.get(record).Records[0].Exists(), false)
}

func conflictWritesNothing(s suite) {
	s.commit(func(tx *store.Tx) { tx.Put(record, []byte("first")) })
	s.equal("applied", s.commit(func(tx *store.Tx) {
		tx.Expect(record, 0)
		tx.Put(record, []byte("second"))
		tx.Add(counter, 1)
		tx.Mark(index, "m", 1)
	}), false)
	s.equal("value", string(s.get(record).Records[0].Value), "first")
	s.equal("counters", len(s.get(record).Counters), 0)
	s.equal("entries", len(s.entries(all)), 0)
}

func replayChangesNothing(s suite) {
	const large = 1<<60 + 1 // Beyond what a float holds.
	tx := store.NewTx()
	tx.Expect(record, 0)
	tx.Put(record, nil)
	tx.Add(counter, large)
	for range 2 {
		s.equal("error", s.store.Commit(s.Context(), tx), nil)
	}
	s.equal("counter", s.get(record).Counters[counter.Name], int64(large))
}

func ceilingAdmitsExactlyEnough(s suite) {
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			s.commit(func(tx *store.Tx) {
				tx.ExpectAtMost(counter, 4)
				tx.Add(counter, 1)
			})
		})
	}
	group.Wait()
	s.equal("counter", s.get(record).Counters[counter.Name], int64(5))
	s.commit(func(tx *store.Tx) { tx.Add(counter, -5) })
	s.equal("counters, with none above zero", len(s.get(record).Counters), 0)
}

func noUpdateIsLost(s suite) {
	var group sync.WaitGroup
	for range 30 {
		group.Go(func() {
			for applied := false; !applied && !s.Failed(); {
				snapshot := s.get(record)
				seen := snapshot.Records[0]
				s.equal("counter beside the record", snapshot.Counters[counter.Name], int64(len(seen.Value)))
				applied = s.commit(func(tx *store.Tx) {
					tx.Expect(record, seen.Version)
					tx.Put(record, append(seen.Value, 'x'))
					tx.Add(counter, 1)
				})
			}
		})
	}
	group.Wait()
	s.equal("updates", len(s.get(record).Records[0].Value), 30)
}

func indexesAreOrdered(s suite) {
	const late = store.MaxScore - 1
	s.commit(func(tx *store.Tx) {
		for member, score := range map[string]int64{"b": 2, "a": 2, "moved": 1, "gone": 3} {
			tx.Mark(index, member, score)
		}
	})
	s.commit(func(tx *store.Tx) {
		tx.Mark(index, "moved", late)
		tx.Unmark(index, "moved")
		tx.Unmark(index, "gone")
	})
	a, b, moved := store.Entry{Member: "a", Score: 2}, store.Entry{Member: "b", Score: 2}, store.Entry{Member: "moved", Score: late}
	s.equal("all", s.entries(all), []store.Entry{a, b, moved})
	s.equal("bounded", s.entries(store.Span{Min: 2, Max: 2, Limit: 5}), []store.Entry{a, b})
	s.equal("reversed", s.entries(store.Span{Max: store.MaxScore, Limit: 2, Reverse: true}), []store.Entry{moved, b})
}

func dropSparesOtherSpaces(s suite) {
	other := store.Key{Space: "b", Name: record.Name}
	s.commit(func(tx *store.Tx) {
		for i := range 2500 {
			tx.Put(store.Key{Space: record.Space, Name: strconv.Itoa(i)}, nil)
			tx.Mark(index, strconv.Itoa(i), 1)
		}
		tx.Put(record, nil)
		tx.Put(other, nil)
		tx.Add(counter, 1)
	})
	s.equal("error", s.store.Drop(s.Context(), record.Space, []string{index.Name}), nil)
	s.equal("the record exists", s.get(record).Records[0].Exists(), false)
	s.equal("counters", len(s.get(record).Counters), 0)
	s.equal("entries", len(s.entries(all)), 0)
	s.equal("the other record exists", s.get(other).Records[0].Exists(), true)
}

func clockIsNearOurs(s suite) {
	before := time.Now().Truncate(time.Millisecond)
	snapshot, err := s.store.Get(s.Context(), store.Query{})
	if err != nil || snapshot.Now.Before(before) || snapshot.Now.After(time.Now()) {
		s.Errorf("at %v the clock read %v, %v", before, snapshot.Now, err)
	}
}
