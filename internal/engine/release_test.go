package engine

import (
	"slices"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func twoSteps() tasks.Submission {
	steps := unreviewed(2)
	steps[1].UsePreviousOutput = true
	return tasks.Submission{Steps: steps}
}

func TestNoStepIsReleasedIntoABatchThatIsCancelledMeanwhile(t *testing.T) {
	w := worldWith(t, twoSteps())
	w.startCall().commit()
	w.race(func() { w.setCancelled(true) })
	w.must(w.engine.Advance(t.Context(), w.batch))
	w.wantState(2, tasks.Cancelled)
}

func TestAJobThatIsWokenAgainIsLookedAtAgain(t *testing.T) {
	w := worldWith(t, twoSteps())
	w.race(func() { w.startCall().commit() })
	txn, err := w.engine.ledger.Update(t.Context(), w.batch, ledger.Want{Jobs: []int{1}}, func(t *ledger.Txn) error {
		t.Settle(1)
		return nil
	})
	if w.must(err); txn.Job(1).State != tasks.Completed {
		t.Errorf("the step's end was settled by an update that saw it %s", txn.Job(1).State)
	}
}

func TestACancelThatIsLiftedMeanwhileEndsNoJob(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
	w.setCancelled(true)
	w.race(func() { w.setCancelled(false) })
	w.must(w.engine.Advance(t.Context(), w.batch))
	w.wantState(1, tasks.Queued)
}

func TestNoJobIsRetriedInABatchThatIsCancelledMeanwhile(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(2)})
	w.startCall().fail(model.Error{Class: model.Fail, Message: "refused"})
	w.race(func() { w.setCancelled(true) })
	if err := w.engine.retryJob(t.Context(), w.job(1), RetryOptions{Rejected: true}); err == nil {
		t.Error("the retry was taken")
	}
	w.wantState(1, tasks.Failed)
}

func TestAWokenJobThatFindsNoRoomIsReleasedLater(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: slices.Repeat([]tasks.Spec{{Task: "x", RequireApproval: true}}, 3), MaxWorkers: 1})
	w.work(3 * time.Second)
	for n := range 3 {
		w.sendBack(n+1, "Again.")
	}
	w.work(3 * time.Second)
	w.wantCounts(map[tasks.State]int{tasks.Held: 3})
}
