package engine

import (
	"testing"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func TestTheFirstResultWinsWhoeverHoldsTheLease(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}}})
	late, holder := w.startTwice()
	if lost := w.records()[0].Lost; len(lost) != 1 {
		t.Fatalf("the lost calls are %v, want the one whose lease lapsed", lost)
	}
	late.commit()
	holder.commit()
	holder.commit()
	job := w.records()[0]
	if len(job.History) != 1 || job.History[0].Call.Token != late.claim.lease.Token || len(job.OtherCalls) != 1 || len(job.Lost) != 0 {
		t.Errorf("want the first draft, the cost of the second once, and no call lost: %+v", job)
	}
}

func TestALateFailureLeavesTheJobWithItsHolder(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
	late, holder := w.startTwice()
	late.fail(model.Error{Class: model.Fail, Message: "refused"})
	w.wantHolder(holder)
}

func TestAReplyDoesNotReopenACancelledJob(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
	call := w.startCall()
	w.race(func() { w.must(w.engine.Cancel(t.Context(), w.job(1))) })
	call.commit()
	w.wantState(1, tasks.Cancelled)
}

func TestAReplyOutlastsACommitThatFails(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
	call := w.startCall()
	w.failNextCommit()
	call.commit()
	w.wantState(1, tasks.Completed)
}

func TestAWaitCountsFromTheRefusalHoweverLongItsCommitTakes(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
	call := w.startCall()
	w.race(func() {
		w.now = w.now.Add(30 * time.Second)
		call.claim.renew(t.Context())
	})
	call.fail(rateLimit(time.Minute))
	w.now = w.now.Add(45 * time.Second)
	w.startCall()
}

func TestAnAnswerClearsFailuresThatCameDuringItsCall(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(2)})
	answered, unanswered := w.startCall(), w.startCall()
	unanswered.fail(model.Error{Class: model.Retry, Message: "no answer"})
	answered.commit()
	if gates, _, err := w.engine.ledger.Gates(t.Context()); err != nil || len(gates) > 0 {
		t.Errorf("the gates still count towards an outage: %v, %v", gates, err)
	}
}

func TestAChangeToTheGatesKeepsOneThatShutsMeanwhile(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(2)})
	refused := w.startCall()
	w.race(func() { refused.fail(rateLimit(time.Minute)) })
	w.must(w.engine.ledger.UpdateGates(t.Context(), func(gates gate.Table, _ time.Time) { gates["another account"] = &gate.Gate{} }))
	if _, won := w.claim(w.takeDelivery()); won {
		t.Error("a call started during the wait")
	}
}

func TestAnUpdateThatSkipsItsReadStillSeesAChangedJob(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
	call := w.startCall()
	w.must(w.engine.Cancel(t.Context(), w.job(1)))
	txn, err := w.engine.ledger.Continue(t.Context(), call.claim.leased, func(*ledger.Txn) error { return nil })
	if w.must(err); txn.Job(1).State != tasks.Cancelled {
		t.Errorf("it took the job for %s", txn.Job(1).State)
	}
}
