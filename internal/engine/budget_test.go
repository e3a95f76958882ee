package engine

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// startAll starts every call that may start, and lands none.
func (w *world) startAll() {
	for range 3 {
		w.renewAll()
		w.sweep(time.Second)
		for len(w.pending) > 0 {
			w.deliver()
		}
	}
}

func TestPingsDoNotSetThePriceOfACall(t *testing.T) {
	w := newWorld(t, 1)
	w.submit(tasks.Submission{Tasks: unreviewed(20), MaxWorkers: 20, Budget: 2.5})
	pinged := false
	w.script = func(_ *claim, request model.Request) (model.Reply, error) {
		if isPing(request) {
			pinged = true
			return model.Reply{Text: "OK", Tokens: tasks.Tokens{Input: 10}}, nil
		}
		return model.Reply{}, &model.Error{Class: model.Retry, Message: "overloaded"}
	}
	w.work(5 * time.Second)
	w.script = oblige
	w.sweep(time.Minute)
	if w.startAll(); !pinged || len(w.calls) != 1 {
		t.Errorf("%d calls started before any job's call had a price (pinged: %t)", len(w.calls), pinged)
	}
}

func TestCheapDraftsDoNotSetThePriceOfAReview(t *testing.T) {
	w := newWorld(t, 1)
	w.script, w.models.Reviewer.Model = oblige, "large"
	w.submit(tasks.Submission{Tasks: slices.Repeat([]tasks.Spec{{Task: "x"}}, 10), MaxWorkers: 10, Budget: 35})
	for range 20 {
		for w.startAll(); len(w.calls) > 0; {
			w.land()
		}
	}
	if batch := w.status(); *batch.CostUSD != 40 || batch.ReasonCode != tasks.ReasonBudget {
		t.Errorf("spent $%v of $35 on $1 drafts and $10 reviews, and paused for %q", *batch.CostUSD, batch.ReasonCode)
	}
}

func TestAReplyThatBreaksOffIsSetAside(t *testing.T) {
	for name, whole := range map[string]int{"at the mean": 1, "by its prompt before there is a mean": 0} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1)
			task := tasks.Spec{Task: strings.Repeat("x", 4e6), Review: new(false)} // A million tokens.
			w.submit(tasks.Submission{Tasks: []tasks.Spec{task, task}, Budget: 3})
			calls := 0
			w.script = func(c *claim, request model.Request) (model.Reply, error) {
				if calls++; calls <= whole {
					return oblige(c, request)
				}
				return model.Reply{}, &model.Error{Class: model.Retry, BrokeOff: true, Message: "it broke off"}
			}
			w.work(20 * time.Second)
			if batch := w.status(); calls != 3 || batch.ReasonCode != tasks.ReasonBudget || math.Round(batch.SetAsideUSD) != float64(3-whole) {
				t.Errorf("%d calls of $1 under a budget of $3, with $%v set aside: %s", calls, batch.SetAsideUSD, batch.Reason)
			}
		})
	}
}

func TestACallThatOnlyWaitedForItsTurnIsNotSetAside(t *testing.T) {
	for _, sent := range []bool{false, true} {
		w := newWorld(t, 1)
		w.script = oblige
		w.submit(tasks.Submission{Tasks: unreviewed(2), MaxWorkers: 1, Budget: 5})
		w.deliver()
		w.land()
		w.must(w.engine.Advance(t.Context(), w.batch))

		w.models.Worker.RPM = 1
		for _, task := range w.pending {
			if c, won := w.worker.claim(&lane{}, task); won && sent {
				c.markSent(t.Context())
			}
		}
		w.sweep(loop.LeaseTime)
		if setAside := w.status().SetAsideUSD; (setAside > 0) != sent {
			t.Errorf("sent: %t; set aside: $%v", sent, setAside)
		}
	}
}

func TestAProcessWithoutAPriceLeavesTheJobToOthers(t *testing.T) {
	w := newWorld(t, 1)
	w.models.Worker.Model = "unpriced"
	w.join("first")
	w.join("second")
	w.submit(tasks.Submission{Tasks: unreviewed(1), Budget: 5})
	for _, id := range []string{"first", "first", "second"} {
		if batch := w.status(); batch.State != tasks.BatchRunning {
			t.Fatalf("paused before %s had seen the job: %s", id, batch.Reason)
		}
		w.worker.self.ID = id
		w.deliver()
	}
	if batch := w.status(); batch.State != tasks.BatchPaused || batch.ReasonCode != tasks.ReasonNoPrice {
		t.Errorf("no process has the price, and the batch is %s: %s", batch.State, batch.Reason)
	}
}

func TestACallThatLostItsLeaseWhileItWaitedIsNotSent(t *testing.T) {
	w := newWorld(t, 1)
	w.models.Worker.RPM = 1
	w.submit(tasks.Submission{Tasks: unreviewed(1), Budget: 5})
	for _, delivery := range maps.Clone(w.pending) {
		c, _ := w.worker.claim(&lane{}, delivery)
		if w.sweep(loop.LeaseTime); c.renew(t.Context()) || c.markSent(t.Context()) {
			t.Error("it goes out with no share of the budget")
		}
	}
	w.wantCounts(map[tasks.State]int{tasks.Queued: 1})
}

func TestADamagedFirstCallDoesNotHoldTheBudget(t *testing.T) {
	w := newWorld(t, 1)
	w.script = oblige
	w.submit(tasks.Submission{Tasks: unreviewed(3), Budget: 5})
	w.deliver()
	key := store.Key{Space: w.batch, Name: fmt.Sprint("job/", w.calls[0].claim.id.N)}
	w.store.records[key], w.calls = store.Record{Value: []byte("{"), Version: 1}, nil
	w.work(time.Minute)
	w.wantCounts(map[tasks.State]int{tasks.Completed: 2, tasks.Failed: 1})
}
