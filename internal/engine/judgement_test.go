package engine

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func TestALateVerdictIsNotTakenForAnotherDraft(t *testing.T) {
	w := newWorld(t, 1)
	w.script = oblige
	w.submit(tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}}})
	restore := w.store.snapshot()
	w.deliver()
	w.land()
	w.deliver()
	late := w.calls[0]

	restore()
	w.calls, w.script = nil, func(*claim, model.Request) (model.Reply, error) { return answer("an unseen draft") }
	w.sweep(ledger.Revisit)
	w.deliver()
	w.land()
	late.claim.commit(late.outcome)
	if job := w.records()[0]; job.Stage != tasks.StageReview || len(job.OtherCalls) != 1 {
		t.Errorf("the job should wait for its own review, and bear the cost of the other: %+v", job)
	}
}

func TestADeliveryFromBeforeLostWritesReviewsTheStoredDraft(t *testing.T) {
	w := newWorld(t, 1)
	w.submit(tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}}})
	restore, first := w.store.snapshot(), maps.Clone(w.pending)
	w.script = func(*claim, model.Request) (model.Reply, error) { return answer("the lost draft") }
	w.deliver()
	w.land()
	stale := w.pending

	restore()
	w.pending, w.script = first, func(*claim, model.Request) (model.Reply, error) { return answer("the kept draft") }
	w.deliver()
	w.land()
	var reviewed string
	w.pending, w.script = stale, func(_ *claim, request model.Request) (model.Reply, error) {
		reviewed = request.Prompt
		return verdict(true)
	}
	if w.deliver(); !strings.Contains(reviewed, "the kept draft") {
		t.Errorf("the reviewer was shown:\n%s", reviewed)
	}
}

func TestAPersonsFeedbackStands(t *testing.T) {
	w := newWorld(t, 1)
	w.script = oblige
	w.submit(tasks.Submission{Tasks: []tasks.Spec{{Task: "x", RequireApproval: true}}})
	w.work(time.Second)
	w.sendBack(1, "In French.")

	var heard []bool
	w.script = func(_ *claim, request model.Request) (model.Reply, error) {
		heard = append(heard, strings.Contains(request.Prompt, "In French."))
		if request.Schema != nil {
			return verdict(len(heard) > 2)
		}
		return answer([]string{"a draft", "another"}[len(heard)/2]) // Even a repeat is reviewed again.
	}
	w.work(time.Second)
	if want := []bool{true, true, true, true}; !slices.Equal(heard, want) {
		t.Errorf("the later calls that heard of it are %v, want %v", heard, want)
	}
}

func (w *world) sendBack(n int, feedback string) {
	w.must(w.engine.Judge(w.Context(), w.job(n), Seen{}, tasks.Verdict{Feedback: feedback}))
}

func TestARetryChecksADraftThatFailedBefore(t *testing.T) {
	w := newWorld(t, 1)
	w.script, w.passRate = oblige, 0
	w.submit(tasks.Submission{Tasks: []tasks.Spec{{Task: "x", Check: "tool"}}})
	w.work(time.Second)
	w.wantCounts(map[tasks.State]int{tasks.Rejected: 1})
	w.passRate = 100
	w.must(w.engine.Retry(t.Context(), w.job(1), RetryOptions{Rejected: true}))
	w.work(time.Second)
	w.wantCounts(map[tasks.State]int{tasks.Approved: 1})
}

// The first release gives a draft that is made again after lost writes the key of the lost one.
func TestACopyOfAnotherDraftUnderTheSameKeyIsNotReviewed(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}}})
	w.startCall().commit()
	for _, delivery := range w.pending {
		delivery.Texts[w.records()[0].Newest().Draft.Key] = "the lost text"
	}
	var reviewed string
	w.script = func(_ *claim, request model.Request) (model.Reply, error) {
		reviewed = request.Prompt
		return verdict(true)
	}
	if w.startCall(); !strings.Contains(reviewed, "a draft") || strings.Contains(reviewed, "the los") {
		t.Errorf("the reviewer was shown:\n%s", reviewed)
	}
}
