package engine

import (
	"fmt"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// judges drafts a new text each time, and gives each stage's verdict as the function says.
func judges(approves func(c *claim) bool) func(*claim, model.Request) (model.Reply, error) {
	return func(c *claim, request model.Request) (model.Reply, error) {
		if request.Schema != nil {
			return verdict(approves(c))
		}
		return answer(fmt.Sprint("draft ", len(c.job.History)+1))
	}
}

func (w *world) spotCheck() tasks.SpotCheck { return *w.status().Report.SpotCheck }

func TestNoCoinIsTossedWhileOpenSamplesCouldStrikeOut(t *testing.T) {
	w := newWorld(t, 1)
	w.script = judges(func(*claim) bool { return false })
	w.submit(tasks.Submission{Tasks: slices.Repeat([]tasks.Spec{{Task: "x", MaxRetries: new(0)}}, 100), MaxWorkers: 20, SpotCheck: 0.1})
	for range 10 { // Drafts land, and no review does.
		w.startAll()
		for _, call := range w.calls {
			if call.claim.job.Stage == tasks.StageGenerate {
				call.claim.commit(call.outcome)
			}
		}
		w.calls = slices.DeleteFunc(w.calls, func(call flight) bool { return call.claim.job.Stage == tasks.StageGenerate })
		w.must(w.engine.Advance(t.Context(), w.batch))
	}
	waiting := w.spotCheck()
	if waiting.Sampled != waiting.StrikeLimit || w.read().Batch.Opened == 100 {
		t.Fatalf("with no verdict yet, %d jobs were started: %+v", w.read().Batch.Opened, waiting)
	}
	for len(w.calls) > 0 {
		w.land()
	}
	w.work(30 * time.Second)
	if got := w.spotCheck(); !got.StruckOut || got.Unreviewed != waiting.Unreviewed {
		t.Errorf("after the samples were rejected: %+v", got)
	}
	w.must(w.engine.Retry(t.Context(), w.job(0), RetryOptions{Unreviewed: true}))
	w.work(10 * time.Second)
	w.wantCounts(map[tasks.State]int{tasks.Rejected: 100})
}

func TestSomeJobsAreAlwaysReviewed(t *testing.T) {
	w := newWorld(t, 1)
	w.script = judges(func(*claim) bool { return true })
	steps := []tasks.Spec{{Task: "x", Critical: true}, {Task: "x"}, {Task: "x", RequireApproval: true, Needs: []string{}}}
	w.submit(tasks.Submission{Steps: steps, Rows: emptyRows(30), MaxWorkers: 20, SpotCheck: 0.2})
	w.work(20 * time.Second)
	for i, job := range w.records() {
		if (job.Coin != "") != (i%3 == 1) || job.Unreviewed() == (job.Newest().Verdict != nil) {
			t.Fatalf("job %d: %+v", i+1, job)
		}
	}
}

func emptyRows(n int) iter.Seq2[tasks.Row, error] {
	return func(yield func(tasks.Row, error) bool) {
		for i := 0; i < n && yield(tasks.Row{{Column: "id"}}, nil); {
			i++
		}
	}
}

func TestALateReviewRerunsOnlyTheStepsWhoseInputChanges(t *testing.T) {
	w := newWorld(t, 1)
	w.script = judges(func(*claim) bool { return true })
	steps := []tasks.Spec{{Task: "x"}, {Task: "x", UsePreviousOutput: true, Review: new(false)}}
	w.submit(tasks.Submission{Steps: steps, Rows: emptyRows(100), MaxWorkers: 20, SpotCheck: 0.2})
	w.work(30 * time.Second)
	poor := 1 + slices.IndexFunc(w.records(), func(job loop.Job) bool { return job.Unreviewed() })

	w.script = judges(func(c *claim) bool { return c.id.N != poor || len(c.job.History) > 1 })
	w.must(w.engine.Retry(t.Context(), w.job(0), RetryOptions{Unreviewed: true}))
	w.work(30 * time.Second)
	w.wantCounts(map[tasks.State]int{tasks.Approved: 100, tasks.Completed: 100})
	for i, job := range w.records() {
		if redone := i+1 == poor || i == poor; (len(job.History) == 2) != redone {
			t.Errorf("job %d has %d attempts, after job %d was rejected", i+1, len(job.History), poor)
		}
	}
}

func TestAScreenerNeitherApprovesNorEndsAJob(t *testing.T) {
	rejects := judges(func(c *claim) bool { return c.job.Stage == tasks.StageReview })
	atScreen := func(reply model.Reply, err error) func(*claim, model.Request) (model.Reply, error) {
		return func(c *claim, request model.Request) (model.Reply, error) {
			if c.job.Stage == tasks.StageScreen {
				return reply, err
			}
			return rejects(c, request)
		}
	}
	for name, test := range map[string]struct {
		script   func(*claim, model.Request) (model.Reply, error)
		attempts int
	}{
		"rejects": {rejects, 3},
		"rambles": {atScreen(answer("Approved!")), 1},
		"fails":   {atScreen(model.Reply{}, &model.Error{Class: model.Fail, Message: "too long"}), 1},
	} {
		w := newWorld(t, 1)
		w.script = test.script
		w.submit(tasks.Submission{Tasks: slices.Repeat([]tasks.Spec{{Task: "x", Screener: "small"}}, 20), SpotCheck: 0.2})
		w.work(20 * time.Second)
		w.wantCounts(map[tasks.State]int{tasks.Approved: 20})
		if report := w.status().Report; report.SavedByScreener != 20*(test.attempts-1) || report.ApprovedAt[test.attempts-1] != 20 {
			t.Errorf("a screener that %s: %+v", name, report)
		}
	}
}

func TestATrialPausesUntilAResume(t *testing.T) {
	w := newWorld(t, 1)
	w.script = oblige
	w.submit(tasks.Submission{Tasks: slices.Repeat([]tasks.Spec{{Task: "x"}}, 30), First: 5, SpotCheck: 0.2})
	w.must(w.engine.Resume(t.Context(), w.batch, Limits{PastTrial: true})) // It is too early for that.
	w.work(5 * time.Second)
	w.must(w.engine.Retry(t.Context(), w.job(0), RetryOptions{}))
	if w.wantCounts(map[tasks.State]int{tasks.Approved: 5, tasks.Waiting: 25}); w.status().ReasonCode != tasks.ReasonTrial {
		t.Fatalf("%+v", w.status())
	}
	w.must(w.engine.Resume(t.Context(), w.batch, Limits{PastTrial: true}))
	if w.work(30 * time.Second); w.status().State != tasks.BatchFinished {
		t.Errorf("%+v", w.status())
	}
}

func TestNothingIsPaidForWhileNobodyServesTheReviewer(t *testing.T) {
	w := newWorld(t, 1)
	w.join("worker")
	w.submit(tasks.Submission{Tasks: []tasks.Spec{{Task: "x", Reviewer: "openrouter:a/b"}}})
	if len(w.pending) > 0 || w.status().ReasonCode != tasks.ReasonNoReviewer {
		t.Errorf("%+v", w.status())
	}
}

func TestALateReviewThatFailsLosesNoLaterStep(t *testing.T) {
	w := newWorld(t, 1)
	approve := judges(func(*claim) bool { return true })
	w.script = approve
	steps := []tasks.Spec{{Task: "x"}, {Task: "x", UsePreviousOutput: true, Review: new(false)}}
	w.submit(tasks.Submission{Steps: steps, Rows: emptyRows(50), MaxWorkers: 20, SpotCheck: 0.2})
	w.work(20 * time.Second)
	n := 1 + slices.IndexFunc(w.records(), func(job loop.Job) bool { return job.Unreviewed() })

	w.script = refuseAll(&model.Error{Class: model.Fail})
	w.must(w.engine.Retry(t.Context(), w.job(n), RetryOptions{Unreviewed: true}))
	w.work(2 * time.Second)
	w.script = approve
	w.must(w.engine.Retry(t.Context(), w.job(n), RetryOptions{}))
	if w.work(3 * time.Second); w.records()[n].State != tasks.Completed || len(w.records()[n].History) != 1 {
		t.Errorf("the step whose input never changed: %+v", w.records()[n])
	}
}
