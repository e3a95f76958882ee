package engine

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

var seeds = flag.Uint64("seeds", 30, "how many random histories the model-based tests play")

func forEachSeed(t *testing.T, play func(*world)) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			play(newWorld(t, seed))
		})
	}
}

// TestAnyHistory plays duplicate, late and lost deliveries, crashes, races, cancels and retries
// against a random batch, and then lets the sweeper alone bring it to its end.
func TestAnyHistory(t *testing.T) {
	forEachSeed(t, func(w *world) {
		w.submit(w.randomSubmission())
		w.hostile = true
		for before, i := w.records(), 0; i < 250; i++ {
			w.retried = false
			w.step()
			before = w.checkInvariants(before)
		}
		w.hostile, w.retried = false, false
		for before, round := w.records(), 0; w.status().State != tasks.BatchFinished; round++ {
			if round == 500 {
				w.Fatalf("the batch is stranded: %+v", w.status())
			}
			w.calmRound()
			before = w.checkInvariants(before)
		}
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
		for i := 0; w.status().State != tasks.BatchPaused; i++ {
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
	w.store.around = func(apply func() error) error {
		w.store.around = w.interfere
		w.must(w.engine.Resume(t.Context(), w.batch, Limits{Budget: 10}))
		return apply()
	}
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
	_ = w.engine.Retry(w.Context(), id, w.chance(50))
}

// calmRound never advances the batch itself: a stranded batch would show.
func (w *world) calmRound() {
	for len(w.pending) > 0 && w.chance(95) {
		w.deliver()
		w.land()
	}
	for len(w.calls) > 0 {
		w.land()
	}
	for n, job := range w.records() {
		if job.State == tasks.Held {
			_ = w.engine.Judge(w.Context(), ledger.JobID{Batch: w.batch, N: n + 1}, Seen{}, tasks.Verdict{Approved: true})
		}
	}
	w.sweep(30 * time.Second)
}

func (w *world) randomSubmission() tasks.Submission {
	specs := make([]tasks.Spec, 1+w.dice.IntN(5))
	isPipeline := w.chance(65)
	for i := range specs {
		specs[i] = tasks.Spec{Task: "x", MaxRetries: new(w.dice.IntN(3)), Review: new(w.chance(80)), RequireApproval: w.chance(15)}
		if w.chance(30) {
			specs[i].Check = "true"
		}
		if specs[i].Critical = isPipeline && w.chance(30); !isPipeline || i == 0 {
			continue
		}
		if specs[i].UsePreviousOutput = w.chance(35); !specs[i].UsePreviousOutput && w.chance(70) {
			specs[i].Needs = []string{}
			for _, earlier := range w.dice.Perm(i)[:w.dice.IntN(i+1)] {
				specs[i].Needs = append(specs[i].Needs, fmt.Sprint("Step ", earlier+1))
			}
		}
	}
	s := tasks.Submission{Tasks: specs, MaxWorkers: 1 + w.dice.IntN(4)}
	if isPipeline {
		s.Tasks, s.Steps = nil, specs
	}
	if rows := w.dice.IntN(4); rows > 0 {
		s.Rows = func(yield func(tasks.Row, error) bool) {
			for i := 0; i < rows && yield(tasks.Row{{Column: "id", Value: fmt.Sprint(i)}}, nil); {
				i++
			}
		}
	}
	return s
}

func (w *world) read() *ledger.Txn {
	all := make([]int, w.status().Total)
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

// checkInvariants compares the jobs with what they were before, and returns them.
func (w *world) checkInvariants(before []loop.Job) []loop.Job {
	t := w.read()
	jobs := jobsOf(t)
	if t.Counters.Active() > t.Batch.MaxWorkers {
		w.Fatalf("%d jobs are in a window of %d", t.Counters.Active(), t.Batch.MaxWorkers)
	}
	w.checkCounters(t, jobs)
	for i, job := range jobs {
		was := before[i]
		switch {
		case was.State.Ended() && job.State != was.State && !w.retried:
			w.Fatalf("job %d had ended %s, and now it is %s", i+1, was.State, job.State)
		case len(job.History) > job.Rules.Attempts+job.Granted:
			w.Fatalf("job %d has too many attempts: %+v", i+1, job)
		case len(job.History) < len(was.History) || job.Epoch < was.Epoch:
			w.Fatalf("job %d went back from %+v to %+v", i+1, was, job)
		}
		w.checkCalls(i+1, job)
		w.checkSuccess(i+1, job)
		w.checkInputs(t, jobs, i+1)
	}
	w.checkPause()
	return jobs
}

func (w *world) checkCounters(t *ledger.Txn, jobs []loop.Job) {
	want := ledger.Counters{}
	for _, job := range jobs {
		for name, n := range ledger.Tally(&job) {
			want[name] += n
		}
	}
	if want["state/waiting"] -= int64(t.Counters.Unrecorded(&t.Batch)); want["state/waiting"] == 0 {
		delete(want, "state/waiting")
	}
	if diff := cmp.Diff(want, t.Counters); diff != "" {
		w.Fatalf("the counters differ from the records (-records +counters):\n%s", diff)
	}
	counts := w.status().Counts
	for _, state := range tasks.States() {
		found := 0
		for _, err := range w.view.Jobs(w.Context(), w.batch, state, 0) {
			w.must(err)
			found++
		}
		if found != counts[state] {
			w.Fatalf("the index has %d %s jobs, and the counters %d", found, state, counts[state])
		}
	}
}

func (w *world) checkCalls(n int, job loop.Job) {
	seen := map[string]bool{}
	for _, call := range job.Calls() {
		if seen[call.Token] {
			w.Fatalf("job %d was charged twice for one call: %+v", n, job)
		}
		seen[call.Token] = true
	}
}

func (w *world) checkSuccess(n int, record loop.Job) {
	if !record.State.Succeeded() {
		return
	}
	job, err := w.view.Job(w.Context(), ledger.JobID{Batch: w.batch, N: n})
	w.must(err)
	switch last := job.History[len(job.History)-1]; {
	case job.FinalOutput != last.Draft || last.Flaw != "",
		record.Rules.Review && !w.approved[fmt.Sprint(n, job.FinalOutput)],
		record.Rules.Check && !last.Check.Passed,
		record.Rules.Approval && !last.Person.Approved:
		w.Fatalf("job %d succeeded with a draft that did not earn it: %+v", n, job)
	}
}

// checkInputs holds that a step works from what the earlier steps' outputs are now.
func (w *world) checkInputs(t *ledger.Txn, jobs []loop.Job, n int) {
	if job := jobs[n-1]; job.Active() || job.State.Succeeded() {
		for _, input := range job.Inputs {
			earlier := jobs[t.Batch.Jobs(t.Batch.UnitOf(n))[input.Step]-1]
			if !earlier.State.Succeeded() && earlier.State != tasks.Rejected || earlier.Best().Draft != input.Draft {
				w.Fatalf("job %d uses %+v, but that step is now %+v", n, input, earlier)
			}
		}
	}
}

// checkPause holds that a batch is called paused only when advancing it starts nothing.
func (w *world) checkPause() {
	if before := w.status(); before.State == tasks.BatchPaused {
		hostile := w.hostile
		w.hostile = false
		w.must(w.engine.Advance(w.Context(), w.batch))
		if after := w.status(); !cmp.Equal(after.Counts, before.Counts) {
			w.Fatalf("a paused batch moved from %v to %v", before.Counts, after.Counts)
		}
		w.hostile = hostile
	}
}
