package view

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/tasks"
)

// A wait is something that holds up some of a batch's queued jobs.
type wait struct {
	code    tasks.ReasonCode
	message string
	until   time.Time
	// stuck counts the jobs that only a person can free.
	stuck int
}

// explain says what an unfinished batch waits for, and whether it is paused. If the batch changed
// while it was being read, changed is true and the state is left as running.
func (r Reader) explain(ctx context.Context, batch *tasks.Batch, t *ledger.Txn, fleet ledger.Fleet) (changed bool, err error) {
	batch.State = tasks.BatchRunning
	if t.Batch.Cancelled {
		return false, nil
	}
	if t.TrialEnded() {
		batch.State, batch.ReasonCode = tasks.BatchPaused, tasks.ReasonTrial
		batch.Reason = tasks.Optional("the trial has ended; " + jobsWait(t.Counters.Unrecorded(&t.Batch)) + " for a resume")
		return false, nil
	}
	waits := slices.Concat(budgetWaits(t), gateWaits(t, fleet), rateLimitWaits(t))
	stuck := 0
	for _, w := range waits {
		stuck += w.stuck
	}
	held := t.Counters.In(tasks.Held)
	if stuck == t.Counters.Active() && stuck+held > 0 {
		var none bool
		if none, changed, err = r.nothingToRelease(ctx, t, fleet); err != nil {
			return false, err
		}
		if none {
			batch.State = tasks.BatchPaused
			waits = append(waits, wait{code: tasks.ReasonApproval, message: jobsWait(held) + " for a person's approval"})
		}
	}
	if waits = append(waits, missingProcessWaits(t, fleet)...); len(waits) > 0 {
		// What needs a person matters most.
		first := waits[max(slices.IndexFunc(waits, func(w wait) bool { return w.stuck > 0 }), 0)]
		batch.ReasonCode, batch.Reason, batch.Until = first.code, tasks.Optional(first.message), first.until
	}
	return changed, nil
}

// nothingToRelease reports whether a batch whose active jobs are all stuck can release no other. It reports changed if
// the batch was written while it was being read.
func (r Reader) nothingToRelease(ctx context.Context, t *ledger.Txn, fleet ledger.Fleet) (none, changed bool, err error) {
	window := t.Window(fleet, t.Gates)
	if window.Room <= 0 {
		return true, false, nil
	}
	if t.Batch.Opened < t.Batch.Openable() {
		return false, false, nil
	}
	woken, err := r.Ledger.Woken(ctx, t.ID, 1)
	if err != nil || len(woken) > 0 && t.Counters.In(tasks.Waiting) > 0 {
		return false, false, err
	}
	if deferred, err := t.Deferred(ctx, &window, 1); err != nil || len(deferred) > 0 {
		return false, false, err
	}
	// The indexes were read after the counters, so the two agree only if the batch has not changed since.
	again, err := r.Ledger.Read(ctx, t.ID, ledger.Want{Counters: true})
	if err != nil {
		return false, false, err
	}
	none = t.Same(again)
	return none, !none, nil
}

func budgetWaits(t *ledger.Txn) []wait {
	var waits []wait
	if parked, balance := t.Counters.Parked(tasks.ReasonBudget), t.Balance(); parked > 0 && balance.Left <= 0 {
		spent := fmt.Sprintf("the budget of $%g is spent", t.Batch.Budget.USD())
		if balance.Lost > 0 {
			spent += fmt.Sprintf(", counting $%.2f for the calls that were cut off and may have been billed (%d)", balance.SetAside.USD(), balance.Lost)
		}
		waits = append(waits, wait{code: tasks.ReasonBudget, stuck: parked, message: spent + "; resume with a higher one"})
	}
	if parked := t.Counters.Parked(tasks.ReasonNoPrice); parked > 0 {
		waits = append(waits, wait{
			code: tasks.ReasonNoPrice, stuck: parked,
			message: "the batch has a budget, but a model's price is not known; " +
				"set REDRAFT_PRICES=MODEL=IN/OUT (dollars a million tokens) where the model is called",
		})
	}
	return waits
}

// gateWaits finds the queued jobs that no live process can take because of a shut gate.
func gateWaits(t *ledger.Txn, fleet ledger.Fleet) []wait {
	var waits []wait
	queued := t.Counters.Queued()
	for _, route := range slices.Sorted(maps.Keys(queued)) {
		gates := blocking(t.Gates, route, fleet)
		if len(gates) == 0 {
			continue
		}
		// A gate that opens by itself frees the jobs, whatever the others need.
		selfOpening := slices.IndexFunc(gates, func(g *gate.Gate) bool { return !g.NeedsPerson || g.Probing })
		g := gates[max(selfOpening, 0)]
		w := wait{code: g.Code, message: fmt.Sprintf("%s: %s", waitingStage[route.Lane().Stage()], g.Message)}
		if selfOpening < 0 {
			w.stuck = queued[route]
		} else if !g.Probing && g.Until.After(t.Now) {
			w.until = g.Until.UTC()
		}
		waits = append(waits, w)
	}
	return waits
}

var waitingStage = map[tasks.Stage]string{
	tasks.StageGenerate: "drafts wait", tasks.StageCheck: "checks wait",
	tasks.StageScreen: "screenings wait", tasks.StageReview: "reviews wait",
}

// blocking returns the shut gates in a route's way, or none if some live process gets past them all.
func blocking(table gate.Table, route ledger.Route, fleet ledger.Fleet) []*gate.Gate {
	var gates []*gate.Gate
	for _, process := range fleet {
		if process.Slots[route.Lane()] == 0 {
			continue
		}
		g := process.BlockedBy(table, route)
		if g == nil {
			return nil
		}
		gates = append(gates, g)
	}
	if gates != nil {
		return gates
	}
	// With no process alive, what stopped the last one is still the reason.
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if table[key].HoldsUp(string(route.Lane()), string(route)) {
			gates = append(gates, table[key])
		}
	}
	return gates
}

// rateLimitWaits finds the jobs that were parked by a rate limit which did not stop the other jobs.
func rateLimitWaits(t *ledger.Txn) []wait {
	parked := t.Counters.Parked(tasks.ReasonRateLimit)
	if parked == 0 {
		return nil
	}
	return []wait{{code: tasks.ReasonRateLimit, message: jobsWait(parked) + " at a rate limit that other jobs do not meet"}}
}

// missingProcessWaits finds the lanes that the batch needs and no live process serves.
func missingProcessWaits(t *ledger.Txn, fleet ledger.Fleet) []wait {
	var waits []wait
	queued := slices.Collect(maps.Keys(t.Counters.Queued()))
	for _, lane := range t.Batch.Demand.Lanes {
		// Reviews come last, so they are needed while anything is queued.
		needed := slices.ContainsFunc(queued, func(r ledger.Route) bool { return r.Lane() == lane || lane.Stage() == tasks.StageReview })
		switch {
		case fleet.Slots(lane) > 0:
		case lane.Stage() == tasks.StageReview && lane.Provider() != "":
			waits = append(waits, wait{code: tasks.ReasonNoReviewer, message: "no running reviewer has the settings for " +
				lane.Provider() + "; start one with: redraft reviewer"})
		case !needed:
		case lane.Stage() == tasks.StageReview:
			waits = append(waits, wait{code: tasks.ReasonNoReviewer, message: "no reviewer is running; start one with: redraft reviewer"})
		case lane.Provider() != "":
			waits = append(waits, wait{code: tasks.ReasonNoWorker, message: "no running worker has the settings for " +
				lane.Provider() + "; start one with: redraft worker"})
		default:
			waits = append(waits, wait{code: tasks.ReasonNoWorker, message: "no worker is running; start one with: redraft worker"})
		}
	}
	return waits
}

func jobsWait(n int) string {
	if n == 1 {
		return "1 job waits"
	}
	return fmt.Sprintf("%d jobs wait", n)
}
