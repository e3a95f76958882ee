package engine

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/view"
	"github.com/redraft/redraft/tasks"
)

// An observation is the world as of the last check.
type observation struct {
	jobs           []loop.Job
	now            time.Time
	writes, losses int
	active         int
}

// checkInvariants compares the world with what it was before. What has not changed is not checked again.
func (w *world) checkInvariants(before observation) observation {
	if w.store.writes == before.writes {
		if !w.now.Equal(before.now) {
			before.now = w.now
			w.checkReadyRows(before.jobs)
			w.checkPause(w.status())
		}
		return before
	}
	t, status := w.read(), w.status()
	jobs := jobsOf(t)
	seen := observation{jobs, w.now, w.store.writes, w.losses, t.Counters.Active()}
	// Lost writes can bring back a job whose room a release has just read as free.
	if seen.active > max(t.Batch.MaxWorkers, before.active) && w.losses == before.losses {
		w.Fatalf("%d jobs are in a window of %d", t.Counters.Active(), t.Batch.MaxWorkers)
	}
	w.checkCounters(t, jobs)
	w.checkIndexes(t, status)
	w.checkReadyRows(jobs)
	w.checkNothingIsOverlooked(t)
	for i, job := range jobs {
		w.checkInputs(t, jobs, i+1)
		was := before.jobs[i]
		if reflect.DeepEqual(job, was) {
			continue
		}
		switch {
		case len(job.History) > job.Rules.Attempts+job.Granted:
			w.Fatalf("job %d has too many attempts: %+v", i+1, job)
		case job.State == tasks.Rejected && job.Newest().IsEdit():
			w.Fatalf("an edit ended job %d rejected: %+v", i+1, job)
		case w.losses > before.losses: // Only lost writes take a job back.
		case was.State.Ended() && job.State != was.State && !w.retried:
			w.Fatalf("job %d had ended %s, and now it is %s", i+1, was.State, job.State)
		case len(job.History) < len(was.History) || job.Epoch < was.Epoch:
			w.Fatalf("job %d went back from %+v to %+v", i+1, was, job)
		}
		w.checkCalls(i+1, job)
		w.checkSuccess(i+1, job)
	}
	w.checkPause(status)
	return seen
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
	if !maps.Equal(want, t.Counters) {
		w.Fatalf("the counters differ from the records (-records +counters):\n%s", cmp.Diff(want, t.Counters))
	}
}

// checkIndexes holds that each state's index and count are those of the records.
func (w *world) checkIndexes(t *ledger.Txn, status tasks.Batch) {
	counts, members := map[tasks.State]int{}, map[tasks.State][]int{}
	for n := 1; n <= status.Total; n++ {
		state := t.State(n)
		counts[state]++
		members[state] = append(members[state], n)
	}
	active := slices.Sorted(slices.Values(slices.Concat(members[tasks.Queued], members[tasks.Running])))
	members[tasks.Queued], members[tasks.Running] = active, active
	unopened := func(n int) bool { return n > t.Batch.Opened*t.Batch.Width } // It may have no record.
	for _, state := range tasks.States() {
		listed, err := w.engine.ledger.InState(w.Context(), w.batch, state, 0, status.Total)
		w.must(err)
		if state == tasks.Waiting || state == tasks.Cancelled && t.Batch.Cancelled {
			listed, members[state] = slices.DeleteFunc(listed, unopened), slices.DeleteFunc(members[state], unopened)
		}
		if !slices.Equal(listed, members[state]) || status.Counts[state] != counts[state] {
			w.Fatalf("jobs %v are %s, but the index has %v and the status %d", members[state], state, listed, status.Counts[state])
		}
	}
}

// checkReadyRows holds that local mode offers exactly the jobs that may start.
func (w *world) checkReadyRows(jobs []loop.Job) {
	var want []ledger.Ready
	for i, job := range jobs {
		if w.engine.ledger.Local() && job.State == tasks.Queued && !job.NotBefore.After(w.now) {
			want = append(want, ledger.Ready{Job: w.job(i + 1), Epoch: job.Epoch})
		}
	}
	rows := w.readyRows()
	if slices.SortFunc(rows, func(a, b ledger.Ready) int { return a.Job.N - b.Job.N }); !slices.Equal(rows, want) {
		w.Fatalf("the ready rows are %v, want %v", rows, want)
	}
}

// checkListings holds that users are shown as many jobs in each state as the status counts.
func (w *world) checkListings() {
	status := w.status()
	counts := map[view.Filter]int{}
	for _, state := range tasks.States() {
		counts[view.Filter{State: state}] = status.Counts[state]
	}
	if check := status.Report.SpotCheck; check != nil {
		counts[view.Filter{Unreviewed: true}] = check.Unreviewed
	}
	for filter, count := range counts {
		found := 0
		for _, err := range w.view.Jobs(w.Context(), w.batch, filter) {
			w.must(err)
			found++
		}
		if found != count {
			w.Fatalf("%d jobs are listed for %+v, and the status counts %d", found, filter, count)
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
func (w *world) checkPause(before tasks.Batch) {
	if before.State == tasks.BatchPaused {
		hostile := w.hostile
		w.hostile = false
		w.must(w.engine.Advance(w.Context(), w.batch))
		if after := w.status(); !cmp.Equal(after.Counts, before.Counts) {
			w.Fatalf("a paused batch moved from %v to %v", before.Counts, after.Counts)
		}
		w.hostile = hostile
	}
}

// checkNothingIsOverlooked holds that an opened unit with a step to start or skip has a woken job.
func (w *world) checkNothingIsOverlooked(t *ledger.Txn) {
	plan, err := w.engine.ledger.Plan(w.Context(), w.batch)
	w.must(err)
	woken, err := w.engine.ledger.Woken(w.Context(), w.batch, w.total)
	w.must(err)
	for unit := range t.Batch.Opened {
		var states []tasks.State
		for _, n := range t.Batch.Jobs(unit) {
			states = append(states, t.Job(n).State)
		}
		start, skips := plan.Graph().Next(states)
		if len(start)+len(skips) > 0 && !slices.ContainsFunc(woken, func(n int) bool { return t.Batch.UnitOf(n) == unit }) {
			w.Fatalf("in unit %d, %v could start and %v be skipped, and no job is woken: %v", unit, start, skips, states)
		}
	}
}
