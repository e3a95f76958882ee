package engine

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

func TestARenewalTakesOnlyAJobThatWaitsForItsResult(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}}})
	late, holder := w.startTwice()
	if !late.claim.renew(t.Context()) {
		t.Error("a call that may yet finish first was cut off")
	}
	w.wantHolder(holder)

	holder.commit()
	if late.claim.renew(t.Context()) {
		t.Error("a draft is still wanted of a job that has gone on to its review")
	}
	w.wantState(1, tasks.Queued)
}

func TestARenewalTakesBackALapsedLease(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
	call := w.startCall()
	w.sweep(loop.LeaseTime)
	call.claim.renew(t.Context())
	w.wantHolder(call)
	if lost := w.records()[0].Lost; len(lost) > 0 {
		t.Errorf("a call in flight counts as lost: %v", lost)
	}
}

func TestACallThatKnowsItsLeaseIsGoneSpendsNoCommitOnIt(t *testing.T) {
	w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
	late, _ := w.startTwice()
	late.claim.renew(t.Context())
	commits := 0
	w.store.around = func(apply func() error) error {
		commits++
		return apply()
	}
	if late.commit(); commits != 1 {
		t.Errorf("the reply took %d commits", commits)
	}
}

func TestACancelCutsOffACallAtItsNextRenewal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
		w.worker.calling = t.Context()
		call := w.startCall()
		w.setCancelled(true)
		call.claim.underLease(func(ctx context.Context) outcome {
			if sleep(ctx, renewEvery+time.Second) {
				t.Error("the call went on")
			}
			return outcome{}
		})
	})
}

func TestNoRenewalOutlivesItsCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := worldWith(t, tasks.Submission{Tasks: unreviewed(1)})
		w.worker.calling = t.Context()
		call := w.startCall()
		w.now = w.now.Add(renewEvery)
		renewed := false
		w.race(func() {
			time.Sleep(time.Minute)
			renewed = true
		})
		call.claim.underLease(func(context.Context) outcome {
			time.Sleep(renewEvery + time.Second)
			return outcome{}
		})
		if !renewed {
			t.Error("a renewal is still under way, and would race the commit")
		}
	})
}
