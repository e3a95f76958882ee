package engine

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/store"
)

// A distantStore is a round trip away.
type distantStore struct {
	store.Store
	trip time.Duration
}

func (s distantStore) Get(ctx context.Context, query store.Query) (store.Snapshot, error) {
	time.Sleep(s.trip / 2)
	defer time.Sleep(s.trip / 2)
	return s.Store.Get(ctx, query)
}

func (s distantStore) Commit(ctx context.Context, tx *store.Tx) error {
	time.Sleep(s.trip / 2)
	defer time.Sleep(s.trip / 2)
	return s.Store.Commit(ctx, tx)
}

const (
	pacedSlots = 3 * 16
	pacedCall  = 500 * time.Millisecond
	pacedRun   = time.Minute
)

// pacedStarts has three processes call as fast as the limit lets them, and returns when the calls started.
func pacedStarts(t *testing.T, trip, gap time.Duration) (starts []time.Time) {
	synctest.Test(t, func(t *testing.T) {
		l, err := ledger.Open(t.Context(), distantStore{newMemStore(), trip}, false)
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), pacedRun)
		defer cancel()
		var (
			processes [3]limiters
			slots     sync.WaitGroup
			mu        sync.Mutex
		)
		for slot := range pacedSlots {
			slots.Go(func() {
				for processes[slot%len(processes)].of(ctx, l, "account", gap).wait(ctx) {
					mu.Lock()
					starts = append(starts, time.Now())
					mu.Unlock()
					time.Sleep(pacedCall)
				}
			})
		}
		slots.Wait()
		time.Sleep(time.Minute) // The last bookings end.
	})
	return starts
}

func TestAHighLimitSlowsNothingFarFromTheStore(t *testing.T) {
	unlimited := pacedSlots * int(pacedRun/pacedCall)
	if got := len(pacedStarts(t, 40*time.Millisecond, time.Minute/10_000)); got < unlimited*95/100 {
		t.Errorf("%d calls, and %d with no limit", got, unlimited)
	}
}

func TestABindingLimitIsReachedAndEvenlySpaced(t *testing.T) {
	for _, trip := range []time.Duration{0, 40 * time.Millisecond} {
		for _, rpm := range []int{12, 600, 1500, 3000} {
			gap := time.Minute / time.Duration(rpm)
			starts := pacedStarts(t, trip, gap)
			if len(starts) > rpm+1 || len(starts) < rpm*95/100 {
				t.Errorf("%v away: %d calls in a minute, under a limit of %d", trip, len(starts), rpm)
			}
			bunched := 0
			for i := range len(starts) - 1 {
				if starts[i+1].Sub(starts[i]) < gap*9/10 {
					bunched++
				}
			}
			// A turn that comes while its booking is still on the way is used late, close to another's.
			if trip < gap/10 && bunched > 0 || bunched > rpm/12 {
				t.Errorf("%v away, at %d RPM: %d calls came too close to the one before", trip, rpm, bunched)
			}
		}
	}
}

// Processes of every release share this record.
func TestTheRateRecordIsTheLastBookedTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, key, now := newMemStore(), store.Key{Space: "shared", Name: "rate/account"}, time.Now()
		l, _ := ledger.Open(t.Context(), s, false)
		theirs, _ := json.Marshal(now.Add(500 * time.Millisecond))
		s.records[key] = store.Record{Version: 1, Value: theirs}

		booking, err := l.BookTurns(t.Context(), "account", 200*time.Millisecond, 16)
		want := []time.Time{now.Add(700 * time.Millisecond), now.Add(900 * time.Millisecond)}
		if err != nil || !slices.EqualFunc(booking.Turns, want, time.Time.Equal) {
			t.Errorf("booked %v, %v; want %v", booking.Turns, err, want)
		}
		var last time.Time
		if err := json.Unmarshal(s.records[key].Value, &last); err != nil || !last.Equal(want[1]) {
			t.Errorf("the record is %v, %v; want %v", last, err, want[1])
		}
	})
}
