package engine

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

var seeds = flag.Uint64("seeds", 30, "how many random histories the model-based tests play")

// forEachSeed plays each seed twice: with a queue that may lose deliveries, and with local mode's.
func forEachSeed(t *testing.T, play func(*world)) {
	for seed := range *seeds {
		for mode, local := range map[string]bool{"queue": false, "local": true} {
			t.Run(fmt.Sprint(mode, " seed ", seed), func(t *testing.T) {
				t.Parallel()
				synctest.Test(t, func(t *testing.T) {
					w := openWorld(t, seed, local)
					w.now = time.Now()
					play(w)
				})
			})
		}
	}
}

// TestAnyHistory plays duplicate, late and lost deliveries, crashes, races, lost writes, cancels and
// retries against a random batch, and then lets the sweeper alone bring it to its end.
func TestAnyHistory(t *testing.T) {
	forEachSeed(t, func(w *world) {
		w.submit(w.randomSubmission())
		seen := observation{jobs: w.records()}
		w.hostile = true
		for i := range 260 {
			w.retried = false
			w.step()
			if seen = w.checkInvariants(seen); i%50 == 0 {
				w.checkListings()
			}
		}
		w.hostile, w.retried = false, false
		for round := 0; w.status().State != tasks.BatchFinished; round++ {
			if round == 500 {
				w.Fatalf("the batch is stranded: %+v", w.status())
			}
			w.calmRound()
			seen = w.checkInvariants(seen)
		}
		w.checkListings()
		w.sweep(time.Hour)
		if due := w.due(time.Hour, 10); len(due) > 0 {
			w.Errorf("the sweeper still watches %v", due)
		}
	})
}

// TestABudgetHolds has calls of $1 start and land in any order.
func TestABudgetHolds(t *testing.T) {
	forEachSeed(t, func(w *world) {
		budget := 0.5 + float64(w.dice.IntN(12))
		w.submit(tasks.Submission{Tasks: slices.Repeat([]tasks.Spec{{Task: "x"}}, 20), MaxWorkers: 8, Budget: budget})
		for i := 0; i%10 > 0 || w.status().State != tasks.BatchPaused; i++ {
			if i == 2000 {
				w.Fatalf("the batch never paused: %+v", w.status())
			}
			[]func(){w.deliver, w.deliver, w.land, func() { w.renewAll(); w.sweep(time.Second) }}[w.dice.IntN(4)]()
		}
		if batch := w.status(); *batch.CostUSD != budget+0.5 || batch.ReasonCode != tasks.ReasonBudget {
			w.Errorf("spent $%v of $%v, and paused for %q", *batch.CostUSD, budget, batch.ReasonCode)
		}
	})
}

func TestAJobIsNotParkedByABudgetThatWasRaisedMeanwhile(t *testing.T) {
	w := newWorld(t, 1)
	w.submit(tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}}, Budget: 0.5})
	w.deliver()
	w.land()
	w.race(func() { w.must(w.engine.Resume(t.Context(), w.batch, Limits{Budget: 10})) })
	if w.deliver(); len(w.calls) != 1 {
		t.Errorf("the review did not start: %+v", w.records()[0])
	}
}

func (w *world) renewAll() {
	for _, call := range w.calls {
		call.claim.renew(w.Context())
	}
}

func (w *world) retry(id ledger.JobID) {
	w.retried = true
	_ = w.engine.Retry(w.Context(), id, RetryOptions{Rejected: w.chance(50)})
}

// calmRound never advances the batch itself: a stranded batch would show.
func (w *world) calmRound() {
	for w.poll(); len(w.pending) > 0 && w.chance(95); w.poll() {
		w.deliver()
		w.land()
	}
	for len(w.calls) > 0 {
		w.land()
	}
	for n, job := range w.records() {
		if job.State == tasks.Held {
			_ = w.engine.Judge(w.Context(), ledger.JobID{Batch: w.batch, N: n + 1}, Seen{}, tasks.Verdict{Approved: !job.Newest().FailedEdit(), Feedback: "again"})
		}
	}
	w.sweep(30 * time.Second)
}

func (w *world) randomSubmission() tasks.Submission {
	specs, mostRows := make([]tasks.Spec, 1+w.dice.IntN(5)), 3
	if w.chance(20) {
		specs, mostRows = make([]tasks.Spec, longEnough), 2
	}
	isPipeline := w.chance(65)
	for i := range specs {
		specs[i] = tasks.Spec{Task: "x", MaxRetries: new(w.dice.IntN(3)), Review: new(w.chance(80)), RequireApproval: w.chance(15)}
		if w.chance(30) {
			specs[i].Check = "true"
		}
		if specs[i].Critical = isPipeline && w.chance(min(30, 150/len(specs))); !isPipeline || i == 0 {
			continue
		}
		if specs[i].UsePreviousOutput = w.chance(35); !specs[i].UsePreviousOutput && w.chance(70) {
			specs[i].Needs = []string{}
			for _, earlier := range w.dice.Perm(i)[:w.dice.IntN(min(i, 4)+1)] {
				specs[i].Needs = append(specs[i].Needs, fmt.Sprint("Step ", earlier+1))
			}
		}
	}
	s := tasks.Submission{Tasks: specs, MaxWorkers: 1 + w.dice.IntN(4)}
	if isPipeline {
		s.Tasks, s.Steps = nil, specs
	}
	if rows := w.dice.IntN(mostRows + 1); rows > 0 {
		s.Rows = func(yield func(tasks.Row, error) bool) {
			for i := 0; i < rows && yield(tasks.Row{{Column: "id", Value: fmt.Sprint(i)}}, nil); {
				i++
			}
		}
	}
	return s
}

func (w *world) read() *ledger.Txn {
	all := make([]int, w.total)
	for i := range all {
		all[i] = i + 1
	}
	t, err := w.engine.ledger.Read(w.Context(), w.batch, ledger.Want{Jobs: all, Counters: true})
	w.must(err)
	return t
}

func (w *world) records() []loop.Job { return jobsOf(w.read()) }

func jobsOf(t *ledger.Txn) []loop.Job {
	jobs := make([]loop.Job, t.Batch.Total())
	for i := range jobs {
		jobs[i] = *t.Job(i + 1)
	}
	return jobs
}
