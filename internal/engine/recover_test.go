package engine

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func (w *world) sweeper() *sweeper { return &sweeper{engine: w.engine, worker: w.worker} }

func TestALookAtAJobInOrderChangesNothing(t *testing.T) {
	for name, prepare := range map[string]func(*world){
		"its delivery is pending": func(*world) {},
		"its lease is live":       func(w *world) { w.startCall() },
		"it backs off":            func(w *world) { w.startCall().fail(model.Error{Class: model.Retry, Answered: true}) },
	} {
		t.Run(name, func(t *testing.T) {
			w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
			prepare(w)
			before := w.records()
			w.must(w.sweeper().visit(t.Context(), w.job(1), true)) // It was due when the sweep began.
			if diff := cmp.Diff(before, w.records()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAHolderGetsTimeToRenewAfterTheStoreWasOutOfReach(t *testing.T) {
	for name, cutOff := range map[string]func(*sweeper){
		"the host slept":         func(s *sweeper) { s.last = s.last.Add(-loop.LeaseTime) },
		"a sweep failed":         func(s *sweeper) { s.report(errCrash) },
		"an announcement failed": func(s *sweeper) { s.worker.presence.failing.Store(true) },
	} {
		t.Run(name, func(t *testing.T) {
			w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
			w.worker.presence.ledger, w.worker.presence.describe = w.engine.ledger, w.worker.describe
			call := w.startCall()
			w.now = w.now.Add(loop.LeaseTime)
			s := w.sweeper()
			s.last = w.now
			cutOff(s)
			for end := w.now.Add(leaseGrace); !w.now.After(end); w.now = w.now.Add(time.Second) {
				w.wantHolder(call)
				s.report(s.sweep(t.Context(), 1))
			}
			w.wantState(1, tasks.Queued)
		})
	}
}

func TestALookThatFailsIsRepeated(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
	w.startCall()
	w.failNextCommit()
	w.sweep(loop.LeaseTime)
	w.sweep(time.Second)
	w.wantState(1, tasks.Queued)
}

func TestALookIsNotPutOffForAJobThatEndsMeanwhile(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
	w.race(func() { w.startCall().commit() })
	w.must(w.sweeper().visit(t.Context(), w.job(1), true))
	if slices.Contains(w.due(time.Hour, 5), w.job(1)) {
		t.Error("the sweeper still watches the job")
	}
}

func TestALookIsNotPutOffForABatchThatIsCancelledMeanwhile(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
	w.race(func() { w.setCancelled(true) })
	w.must(w.sweeper().visit(t.Context(), ledger.JobID{Batch: w.batch}, true))
	w.sweep(ledger.Revisit)
	w.wantState(1, tasks.Cancelled)
}
