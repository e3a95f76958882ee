package engine

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func TestOnlyTheCurrentDeliveryClaimsAndOnlyOnce(t *testing.T) {
	// Under a budget, a second claim that got as far as admit would requeue the running job.
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(1), Budget: 5})
	stale := w.takeDelivery()
	w.sweep(ledger.Revisit)
	current := w.pending[slices.Collect(maps.Keys(w.pending))[0]]
	if _, won := w.claim(stale); won {
		t.Fatal("a delivery that had been replaced claimed the job")
	}
	holder := w.startCall()
	if _, won := w.claim(current); won {
		t.Error("a repeated delivery claimed the job")
	}
	w.wantHolder(holder)
}

func TestAWorkerHandsOnAJobThatItWillNotServe(t *testing.T) {
	for name, leave := range map[string]func(*Worker){
		"it is stopping":       func(w *Worker) { w.serving = w.calling },
		"it dropped the batch": func(w *Worker) { w.own = map[string]int{} },
	} {
		t.Run(name, func(t *testing.T) {
			w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
			leave(w.worker)
			if _, won := w.claim(w.takeDelivery()); won || len(w.pending) != 1 {
				t.Errorf("won: %t, with %d deliveries left for others", won, len(w.pending))
			}
		})
	}
}

func TestNoCallStartsInACancelledBatch(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
	w.setCancelled(true)
	w.deliver()
	w.wantState(1, tasks.Cancelled)
}

func TestTwoClaimsAtOnceCannotShareTheLastOfABudget(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(2), Budget: 0.5})
	w.race(w.deliver)
	if w.deliver(); len(w.calls) != 1 {
		t.Errorf("%d calls started, want 1", len(w.calls))
	}
}

func TestASlotDoesNotRestAtAGateThatOpenedDuringItsClaim(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(2), Budget: 5})
	w.startCall().fail(rateLimit(time.Minute))
	w.race(func() {
		w.must(w.engine.Resume(t.Context(), w.batch, Limits{}))
		w.startCall()
	})
	if c, won := w.claim(w.takeDelivery()); won || c.laneBlocked {
		t.Errorf("won: %t, rests: %t; the job should only wait for the first call's price", won, c.laneBlocked)
	}
}

func rateLimit(wait time.Duration) model.Error {
	return model.Error{Class: model.Wait, Code: tasks.ReasonRateLimit, Message: "slow down", After: wait}
}
