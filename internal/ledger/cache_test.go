package ledger

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/store"
)

// A slowStore takes a second to read. Every record has the same value, and none exists while that is nil.
type slowStore struct {
	store.Store
	value []byte
	reads atomic.Int64
}

func (s *slowStore) Get(ctx context.Context, _ store.Query) (store.Snapshot, error) {
	s.reads.Add(1)
	time.Sleep(time.Second)
	var record store.Record
	if s.value != nil {
		record = store.Record{Version: 1, Value: s.value}
	}
	return store.Snapshot{Records: []store.Record{record}}, ctx.Err()
}

func withSlowStore(t *testing.T, test func(*testing.T, *Ledger, *slowStore)) {
	synctest.Test(t, func(t *testing.T) {
		s := &slowStore{}
		l, err := Open(t.Context(), s, false)
		if err != nil {
			t.Fatal(err)
		}
		s.reads.Store(0)
		test(t, l, s)
	})
}

func fetch(t *testing.T, l *Ledger, batch, key string) string {
	texts := loop.Texts{}
	if err := l.Fetch(t.Context(), batch, texts, key); err != nil {
		t.Error(err)
	}
	return texts[key]
}

func TestSlotsShareOneReadThoughTheFirstGivesUp(t *testing.T) {
	withSlowStore(t, func(t *testing.T, l *Ledger, s *slowStore) {
		s.value = []byte("{}")
		brief, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if err := l.Fetch(brief, "batch", loop.Texts{}, loop.ContextKey("manual")); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the caller that gave up got %v", err)
		}
		for range 2 {
			var slots sync.WaitGroup
			for range 16 {
				slots.Go(func() {
					text := fetch(t, l, "batch", loop.ContextKey("manual"))
					if _, err := l.Plan(t.Context(), "batch"); text != "{}" || err != nil {
						t.Errorf("got %q, %v", text, err)
					}
				})
			}
			slots.Wait()
		}
		if reads := s.reads.Load(); reads != 2 {
			t.Errorf("%d reads, want one of the file and one of the plan", reads)
		}
	})
}

func TestOnlyABatchsOwnContextIsCached(t *testing.T) {
	withSlowStore(t, func(t *testing.T, l *Ledger, s *slowStore) {
		if err := l.Fetch(t.Context(), "a", loop.Texts{}, loop.ContextKey("manual")); !errors.Is(err, ErrDamaged) {
			t.Errorf("a missing file gave %v", err)
		}
		for _, batch := range []string{"a", "b"} {
			s.value = []byte(batch)
			if file, reply := fetch(t, l, batch, loop.ContextKey("manual")), fetch(t, l, "a", "reply/1/1"); file != batch || reply != batch {
				t.Errorf("got the file %q and the reply %q, want %q", file, reply, batch)
			}
		}
	})
}

func TestTheLeastRecentlyUsedFileMakesRoom(t *testing.T) {
	withSlowStore(t, func(t *testing.T, l *Ledger, s *slowStore) {
		s.value, l.contexts.maxBytes = make([]byte, 10), 25
		for i, file := range []int{1, 2, 1, 3, 1, 2} {
			fetch(t, l, "batch", loop.ContextKey(strconv.Itoa(file)))
			if got, want := s.reads.Load(), []int64{1, 2, 2, 3, 3, 4}[i]; got != want {
				t.Fatalf("%d reads after fetch %d, want %d", got, i+1, want)
			}
		}
	})
}
