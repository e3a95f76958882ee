package engine

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// A slowStore delays every read.
type slowStore struct {
	store.Store
	delay atomic.Int64
}

func (s *slowStore) Get(ctx context.Context, query store.Query) (store.Snapshot, error) {
	sleep(ctx, time.Duration(s.delay.Load()))
	return s.Store.Get(ctx, query)
}

// slowEngine returns a second engine on the world's store and queue, and puts both on the test's clock.
func (w *world) slowEngine() (*Engine, *slowStore) {
	w.store.now = time.Now
	slow := &slowStore{Store: w.store}
	l, err := ledger.Open(w.Context(), slow, false)
	w.must(err)
	return New(Config{Models: w.models, Log: w.engine.log}, l, w), slow
}

func TestPresenceDoesNotWaitForOtherWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, 1)
		e, slow := w.slowEngine()
		worker, err := e.Start(t.Context(), StartOptions{Presence: w.engine.ledger})
		w.must(err)
		defer worker.Stop()

		slow.delay.Store(int64(time.Hour))
		time.Sleep(time.Minute)
		if fleet, err := w.engine.ledger.Fleet(t.Context(), time.Now()); err != nil || len(fleet) != 1 {
			t.Errorf("the fleet is %v, %v; want the busy worker", fleet, err)
		}
	})
}

func TestRoutineLooksDoNotHoldUpTheNextSweep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, 1)
		e, slow := w.slowEngine()
		w.submit(tasks.Submission{Tasks: slices.Repeat([]tasks.Spec{{Task: "x"}}, 500), MaxWorkers: 500})
		time.Sleep(ledger.Revisit)
		slow.delay.Store(int64(200 * time.Millisecond))

		began := time.Now()
		s := sweeper{engine: e, worker: &Worker{engine: e}, last: began}
		w.must(s.sweep(t.Context(), 1))
		if took := time.Since(began); took > 3*time.Second {
			t.Errorf("a lease that lapsed during this sweep would wait %s", took)
		}
		due, err := w.engine.ledger.Due(t.Context(), time.Now(), sweepLimit)
		if w.must(err); len(due.Sent) == 0 || len(due.Sent) == 500 {
			t.Errorf("%d of 500 jobs are still due; want some looked at, and the rest left", len(due.Sent))
		}
	})
}
