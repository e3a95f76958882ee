package engine

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/prompt"
	"github.com/redraft/redraft/tasks"
)

// answer is a reply that costs $1 from the model small and $10 from large.
func answer(text string) (model.Reply, error) {
	return model.Reply{Text: text, Tokens: tasks.Tokens{Input: 1e6}}, nil
}

func verdict(approved bool) (model.Reply, error) {
	return answer(fmt.Sprintf(`{"feedback":"scripted","approved":%t}`, approved))
}

// oblige gives the same draft, or an approval.
func oblige(_ *claim, request model.Request) (model.Reply, error) {
	if request.Schema != nil {
		return verdict(true)
	}
	return answer("a draft")
}

// withoutModel obliges, as a server does that knows every model but this one.
func withoutModel(name string) func(*claim, model.Request) (model.Reply, error) {
	return func(c *claim, request model.Request) (model.Reply, error) {
		if c.target.Name == name {
			return model.Reply{}, &model.Error{Class: model.Stop, Code: tasks.ReasonModel, ModelOnly: true}
		}
		return oblige(c, request)
	}
}

func isPing(request model.Request) bool { return request.Prompt == prompt.Ping().Prompt }

// unreviewed returns n tasks for the worker alone.
func unreviewed(n int) []tasks.Spec {
	return slices.Repeat([]tasks.Spec{{Task: "x", Review: new(false)}}, n)
}

// work makes one call at a time, for as long as the store's clock takes to move by d.
func (w *world) work(d time.Duration) {
	for end := w.now.Add(d); w.now.Before(end); w.sweep(time.Second) {
		for range 20 {
			w.deliver()
			w.land()
		}
		w.must(w.engine.Advance(w.Context(), w.batch))
	}
}

// join adds a live process that serves the default lanes.
func (w *world) join(id string) {
	target, err := w.models.Target(tasks.StageGenerate, "")
	w.must(err)
	slots := map[ledger.Lane]int{ledger.LaneOf(tasks.StageGenerate, ""): 2}
	restore := w.now
	w.now = w.now.Add(24 * time.Hour) // It stays on the list for the whole test.
	process := ledger.Process{ID: id, Slots: slots, Accounts: []string{target.Account}}
	w.must(w.engine.ledger.Announce(w.Context(), nil, &process))
	w.now = restore
	w.engine.fleet.forget()
}

func (w *world) wantCounts(want map[tasks.State]int) {
	w.Helper()
	if batch := w.status(); !maps.Equal(batch.Counts, want) {
		w.Fatalf("the jobs are %v (%s), want %v", batch.Counts, batch.Reason, want)
	}
}

func (w *world) job(n int) ledger.JobID { return ledger.JobID{Batch: w.batch, N: n} }
