package engine

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/queue"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

func TestAModelThatIsShutLeavesTheWindowToOthers(t *testing.T) {
	w := newWorld(t, 1)
	w.join("worker")
	specs := unreviewed(100)
	for i := 0; i < len(specs); i += 2 {
		specs[i].Model = "large"
	}
	w.submit(tasks.Submission{Tasks: specs})
	w.script = withoutModel("large")
	w.work(25 * time.Second)
	if batch := w.status(); batch.Counts[tasks.Completed] != 50 || batch.Counts[tasks.Queued] > 4 || batch.State != tasks.BatchPaused {
		t.Fatalf("the batch is %s with %v; want the other model's jobs done, and a window of these queued", batch.State, batch.Counts)
	}

	w.script = oblige
	w.must(w.engine.Resume(t.Context(), w.batch, Limits{}))
	if queued := w.status().Counts[tasks.Queued]; queued != 4 {
		t.Errorf("%d jobs were released into a window of 4", queued)
	}
	w.work(15 * time.Second)
	w.wantCounts(map[tasks.State]int{tasks.Completed: 100})
}

func TestDraftsThatWaitForAReviewFillTheWindow(t *testing.T) {
	w := newWorld(t, 1)
	w.join("worker")
	specs := slices.Repeat([]tasks.Spec{{Task: "x"}, {Task: "x", Model: "openrouter:unserved"}}, 20)
	w.submit(tasks.Submission{Tasks: specs})
	w.script = oblige
	for range 10 {
		maps.DeleteFunc(w.pending, func(_ string, task queue.Delivery) bool { return task.Lane != ledger.LaneOf(tasks.StageGenerate, "") })
		w.deliver()
		w.land()
		w.must(w.engine.Advance(t.Context(), w.batch))
	}
	if cost := *w.status().CostUSD; cost != 4 {
		t.Errorf("$%v of drafts wait for a reviewer, want a window of 4", cost)
	}
}

func TestAMissingInputFailsOnlyItsJob(t *testing.T) {
	w := newWorld(t, 1)
	w.script = oblige
	w.submit(tasks.Submission{Tasks: unreviewed(8), MaxWorkers: 3})
	delete(w.store.records, store.Key{Space: w.batch, Name: "input/4"})
	w.work(5 * time.Second)
	w.wantCounts(map[tasks.State]int{tasks.Completed: 7, tasks.Failed: 1})
}

func TestAnEscalationIsNoReasonToPassOverJobs(t *testing.T) {
	w := newWorld(t, 1)
	w.join("worker")
	w.script = refuseAll(limited)
	w.submit(tasks.Submission{Tasks: slices.Repeat([]tasks.Spec{{Task: "x", Model: "small", EscalateTo: "large"}}, 50)})
	if w.work(2 * time.Second); w.read().Batch.Opened != 4 {
		t.Errorf("%d jobs have records, want a window of 4", w.read().Batch.Opened)
	}
}
