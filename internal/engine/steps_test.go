package engine

import (
	"fmt"
	"testing"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// longEnough is a number of steps for which a row has a summary.
const longEnough = ledger.WidestWithoutSummary + 4

// stepsThatNeed returns a pipeline for the worker alone. Steps count from 1.
func stepsThatNeed(count int, needs func(step int) (from, to int)) []tasks.Spec {
	steps := unreviewed(count)
	for i := range steps {
		steps[i].Needs = []string{}
		from, to := needs(i + 1)
		for earlier := max(from, 1); earlier <= min(to, i); earlier++ {
			steps[i].Needs = append(steps[i].Needs, fmt.Sprint("Step ", earlier))
		}
	}
	return steps
}

// drain makes one call at a time, and advances the batch after each, until none is queued.
func (w *world) drain() {
	for len(w.pending) > 0 {
		w.deliver()
		w.land()
		w.must(w.engine.Advance(w.Context(), w.batch))
	}
}

func TestAStepCostsTheSameReadsInALongPipeline(t *testing.T) {
	for shape, needs := range map[string]func(step, count int) (from, to int){
		"a chain":           func(step, _ int) (int, int) { return step - 1, step - 1 },
		"two chains":        func(step, _ int) (int, int) { return step - 2, step - 2 },
		"independent steps": func(int, int) (int, int) { return 0, 0 },
		"a fan-out":         func(int, int) (int, int) { return 1, 1 },
		"a fan-in":          func(step, count int) (int, int) { return 1, step / count * count },
	} {
		t.Run(shape, func(t *testing.T) {
			t.Parallel()
			readsPerStep := func(count int) float64 {
				steps := stepsThatNeed(count, func(step int) (int, int) { return needs(step, count) })
				w := worldWith(t, tasks.Submission{Steps: steps})
				w.drain()
				reads := w.store.reads
				w.wantCounts(map[tasks.State]int{tasks.Completed: count})
				return float64(reads) / float64(count)
			}
			if short, long := readsPerStep(30), readsPerStep(300); long > 1.1*short {
				t.Errorf("a step takes %.1f reads among 300, and %.1f among 30", long, short)
			}
		})
	}
}

func TestNoStepOvertakesARetriedOneFarBeforeIt(t *testing.T) {
	w := worldWith(t, tasks.Submission{Steps: unreviewed(longEnough)})
	w.startCall().fail(model.Error{Class: model.Fail, Message: "refused"})
	w.must(w.engine.Advance(t.Context(), w.batch))
	w.startCall().commit()
	w.must(w.engine.Advance(t.Context(), w.batch))
	third := w.startCall()

	w.must(w.engine.Retry(t.Context(), w.job(1), RetryOptions{}))
	third.commit()
	w.must(w.engine.Advance(t.Context(), w.batch))
	w.wantState(4, tasks.Waiting)
	w.drain()
	w.wantCounts(map[tasks.State]int{tasks.Completed: longEnough})
}

// The first release takes a step's end off the list of woken jobs, and leaves the summary as it was.
func TestALongPipelineGoesOnAfterAReleaseThatKeptNoSummary(t *testing.T) {
	w := worldWith(t, tasks.Submission{Steps: stepsThatNeed(longEnough, func(step int) (int, int) { return 1, step / longEnough * step })})
	w.startCall().commit()
	woken, err := w.engine.ledger.Woken(t.Context(), w.batch, longEnough)
	w.must(err)
	_, err = w.engine.ledger.Update(t.Context(), w.batch, ledger.Want{Jobs: woken}, func(t *ledger.Txn) error {
		t.Touch()
		t.Settle(woken[0])
		return nil
	})
	w.must(err)
	w.drain()
	w.wantCounts(map[tasks.State]int{tasks.Completed: longEnough})
}

func TestDamageInALongPipeline(t *testing.T) {
	for name, test := range map[string]struct {
		record string
		want   map[tasks.State]int
	}{
		"to an input":    {"job/1", map[tasks.State]int{tasks.Failed: 1, tasks.Skipped: 1, tasks.Completed: longEnough - 2}},
		"to the summary": {"summary/0", map[tasks.State]int{tasks.Completed: longEnough}},
	} {
		t.Run(name, func(t *testing.T) {
			steps := unreviewed(longEnough)
			steps[2].Needs = []string{"Step 1", "Step 2"}
			w := worldWith(t, tasks.Submission{Steps: steps})
			w.startCall().commit()
			w.must(w.engine.Advance(t.Context(), w.batch))
			key := store.Key{Space: w.batch, Name: test.record}
			if !w.store.records[key].Exists() {
				t.Fatalf("there is no record %s", key.Name)
			}
			w.store.records[key] = store.Record{Value: []byte("{"), Version: 1}
			w.drain()
			w.wantCounts(test.want)
		})
	}
}

func TestDeferredStepsOfALongPipelineRunWhenTheirModelIsBack(t *testing.T) {
	w := newWorld(t, 1)
	w.join("worker")
	steps := stepsThatNeed(longEnough, func(int) (int, int) { return 0, 0 })
	for i := 0; i < longEnough; i += 2 {
		steps[i].Model = "large"
	}
	w.submit(tasks.Submission{Steps: steps})
	w.script = withoutModel("large")
	w.drain()
	if counts := w.status().Counts; counts[tasks.Completed] != longEnough/2 || counts[tasks.Waiting] == 0 {
		t.Fatalf("the steps are %v, want those of the other model done and some deferred", counts)
	}
	w.script = oblige
	w.must(w.engine.Resume(t.Context(), w.batch, Limits{}))
	w.drain()
	w.wantCounts(map[tasks.State]int{tasks.Completed: longEnough})
}

func TestAPipelineOutlivesAnEvictedListOfWokenJobs(t *testing.T) {
	for name, steps := range map[string][]tasks.Spec{
		"a short chain": unreviewed(3),
		"a long chain":  unreviewed(longEnough),
		"a long fan-in": stepsThatNeed(longEnough, func(step int) (int, int) { return 1, step / longEnough * step }),
	} {
		t.Run(name, func(t *testing.T) {
			w := worldWith(t, tasks.Submission{Steps: steps})
			w.startCall().commit()
			delete(w.store.indexes, store.Key{Space: w.batch, Name: "wake"})
			w.drain()
			w.must(w.engine.Advance(t.Context(), w.batch)) // As the sweeper does.
			w.drain()
			w.wantCounts(map[tasks.State]int{tasks.Completed: len(steps)})
		})
	}
}
