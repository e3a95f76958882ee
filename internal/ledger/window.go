package ledger

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/spotcheck"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// A Window says which of a batch's waiting jobs may be released.
//
// When some of a batch's models cannot be called and others can, the jobs that wait for a draft from
// the former take no room. Further ones are deferred: they stay waiting, so that the queue does not
// grow and they are not all drafted at once when the model is back.
type Window struct {
	// Room is how many more jobs may become active.
	Room int
	// routes are the batch's drafting routes, in the order of Demand.Models.
	routes []Route
	// blocked counts the queued jobs on each route that cannot be served while another can.
	blocked map[Route]int

	spotCheck *spotcheck.Plan
	score     spotcheck.Score
}

// HasChoice reports whether the batch can release jobs for one model while another is blocked. One with
// max_workers cannot, since that limit counts the blocked jobs too.
func (b *Batch) HasChoice() bool { return len(b.Demand.Models) > 1 && b.MaxWorkers == 0 }

// Window returns the batch's window. The counters must have been read. Gates matter only if [Batch.HasChoice].
func (t *Txn) Window(fleet Fleet, gates gate.Table) Window {
	w := Window{Room: fleet.Window(&t.Batch) - t.Counters.Active(), blocked: map[Route]int{}}
	w.spotCheck, w.score = t.Batch.SpotCheck, spotcheck.ScoreOf(t.Counters.WithCoin)
	// Nothing more is paid for while drafts wait for a coin, or if nobody could review the first ones.
	if t.Counters[awaitingCoin] > 0 && w.spotCheck.MustWait(w.score) || t.Batch.Opened == 0 && fleet.lacksNamedReviewers(&t.Batch) {
		w.Room = 0
		return w
	}
	if len(t.Batch.Demand.Models) < 2 {
		return w
	}
	queued, canStart := t.Counters.Queued(), false
	for _, name := range t.Batch.Demand.Models {
		owner, _ := provider.Split(name)
		route := Route(string(LaneOf(tasks.StageGenerate, owner)) + "/" + name)
		w.routes = append(w.routes, route)
		if t.Batch.HasChoice() && len(fleet.Serving(route, gates)) == 0 {
			w.blocked[route] = queued[route]
		} else if !slices.Contains(t.Batch.Demand.Escalations, name) {
			canStart = true
		}
	}
	// The first release does not look for deferred jobs.
	if !canStart || !slices.ContainsFunc(fleet, func(p Process) bool { return p.Format >= 2 }) {
		clear(w.blocked)
	}
	for _, n := range w.blocked {
		w.Room += n
	}
	return w
}

// Defers reports whether a job for the route must stay waiting. A blocked route keeps one job queued,
// which probes its gate and gives the batch's status its reason.
func (w *Window) Defers(route Route) bool { return w.blocked[route] > 0 }

// Admit counts a job that has been released.
func (w *Window) Admit(route Route) {
	if _, blocked := w.blocked[route]; blocked {
		w.blocked[route]++
	} else {
		w.Room--
	}
}

// Toss returns job n's coin, or closes the window if the job must wait for one.
//
// Every update that releases jobs writes the batch, so no two toss at once. Between them, the strikes and
// open samples together can only fall, so a score that was read a moment ago errs on the safe side.
func (w *Window) Toss(n int) (coin loop.Coin, tossed bool) {
	if coin, tossed = w.spotCheck.Toss(n, &w.score); !tossed {
		w.Room = 0
	}
	return coin, tossed
}

// lacksNamedReviewers reports whether all of a batch's reviews are for named providers that nobody serves.
func (f Fleet) lacksNamedReviewers(batch *Batch) bool {
	return len(batch.Demand.Reviewers) > 0 && !slices.ContainsFunc(batch.Demand.Lanes, func(lane Lane) bool {
		return lane.Stage() == tasks.StageReview && (lane.Provider() == "" || f.Slots(lane) > 0)
	})
}

// deferredIndex lists the deferred jobs by route, and within a route by number.
func deferredIndex(batch string) store.Key { return store.Key{Space: batch, Name: "deferred"} }

const scoresPerRoute = spec.MaxJobs + 1

// Defer has the batch look at a waiting job again when its route can be served.
func (t *Txn) Defer(w *Window, route Route, n int) {
	t.tx.Mark(deferredIndex(t.ID), strconv.Itoa(n), int64(slices.Index(w.routes, route)*scoresPerRoute+n))
}

// Undefer notes that a deferred job has been looked at. A [Txn.Defer] in the same update overrides it.
func (t *Txn) Undefer(n int) { t.tx.Unmark(deferredIndex(t.ID), strconv.Itoa(n)) }

// Deferred returns, in order, up to limit of the deferred jobs that the window would now take.
func (t *Txn) Deferred(ctx context.Context, w *Window, limit int) ([]int, error) {
	var jobs []int
	for i, route := range w.routes {
		if w.Defers(route) || t.Counters.In(tasks.Waiting) == 0 {
			continue
		}
		first := int64(i * scoresPerRoute)
		entries, err := t.ledger.store.Range(ctx, deferredIndex(t.ID), store.Span{Min: first, Max: first + spec.MaxJobs, Limit: limit})
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			jobs = append(jobs, int(entry.Score-first))
		}
	}
	slices.Sort(jobs)
	return jobs[:min(limit, len(jobs))], nil
}

// Serving returns the processes that could take a route's jobs now.
func (f Fleet) Serving(route Route, gates gate.Table) Fleet {
	return slices.DeleteFunc(slices.Clone(f), func(p Process) bool {
		return p.Slots[route.Lane()] == 0 || p.BlockedBy(gates, route) != nil
	})
}

// BlockedBy returns the gate that keeps the process from a route's jobs, or nil.
func (p Process) BlockedBy(gates gate.Table, route Route) *gate.Gate {
	for _, key := range slices.Sorted(maps.Keys(gates)) {
		g := gates[key]
		inTheWay := slices.Contains(p.Accounts, g.Account)
		if isModelGate := key != g.Account; isModelGate && !route.NamesModel() {
			inTheWay = slices.Contains(p.OwnModels, key)
		}
		if inTheWay && g.HoldsUp(string(route.Lane()), string(route)) {
			return g
		}
	}
	return nil
}
