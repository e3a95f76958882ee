package loop_test

import (
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// play releases a job and applies events. A word that is no event is a draft with that text.
func play(rules loop.Rules, events string) *loop.Job {
	job := &loop.Job{State: tasks.Waiting}
	job.Release(rules, nil)
	for event := range strings.FieldsSeq(events) {
		switch event {
		case "pass", "fail":
			job.Checked(loop.Check{Passed: event == "pass"})
		case "approve", "reject":
			job.Reviewed(loop.Call{}, loop.Verdict{Approved: event == "approve"})
		case "yes", "no":
			job.Judge(loop.Verdict{Approved: event == "yes"})
		case "cut":
			job.Drafted(loop.Attempt{Flaw: "cut off"})
		case "edit":
			job.Edit(loop.Attempt{Digest: "mine"}, time.Time{})
		case "misfit":
			job.Edit(loop.Attempt{Flaw: "it does not fit"}, time.Time{})
		case "redo":
			job.Redo(loop.Text{Key: "feedback"})
		case "cancel":
			job.Cancel()
		case "revive":
			job.Revive()
		case "restart":
			job.Restart()
		default:
			job.Drafted(loop.Attempt{Digest: event})
		}
		if job.State == tasks.Waiting {
			job.Release(rules, nil)
		}
	}
	return job
}

func TestTheRule(t *testing.T) {
	alone := loop.Rules{Attempts: 3}
	reviewed := loop.Rules{Attempts: 3, Review: true}
	checked := loop.Rules{Attempts: 3, Review: true, Check: true}
	held := loop.Rules{Attempts: 1, Review: true, Approval: true}
	for _, test := range []struct {
		rules        loop.Rules
		events, want string // The state or stage, and then the best draft.
	}{
		{alone, "A", "completed A"},
		{alone, "cut cut cut", "rejected "},
		{reviewed, "A", "review A"},
		{reviewed, "A approve", "approved A"},
		{reviewed, "A reject", "generate A"},
		{reviewed, "A reject B reject C reject", "rejected C"},
		{reviewed, "A reject A A", "rejected A"},
		{reviewed, "A reject cut cut", "rejected A"},
		{reviewed, "A reject A A revive B reject C reject", "generate C"},
		{reviewed, "A cancel revive", "review A"},
		{reviewed, "A approve cancel", "approved A"},
		{reviewed, "A approve restart A", "review A"},
		{checked, "A", "check A"},
		{checked, "A fail", "generate A"},
		{checked, "A pass", "review A"},
		{checked, "A fail A", "generate A"},
		{checked, "A pass reject B fail C fail", "rejected A"},
		{checked, "A pass reject B pass approve", "approved B"},
		{held, "A approve", "held A"},
		{held, "A approve yes", "approved A"},
		{held, "A approve no B approve", "held B"},
		{held, "A approve no B reject", "rejected B"},
		{held, "A approve no A", "review A"},
	} {
		job := play(test.rules, test.events)
		got := string(job.State)
		if job.State == tasks.Queued {
			got = string(job.Stage)
		}
		if got += " " + job.Best().Digest; got != test.want {
			t.Errorf("%+v after %q: got %q, want %q", test.rules, test.events, got, test.want)
		}
	}
}

func TestOnlyTheLastAttemptEscalates(t *testing.T) {
	rules := loop.Rules{Attempts: 3, Review: true, Worker: loop.Model{Name: "small"}, Escalation: loop.Model{Name: "large"}}
	for events, want := range map[string]string{"": "small", "cut": "small", "cut cut": "large", "cut cut A": "", "cut cut cut revive": "small"} {
		if got := play(rules, events).Model().Name; got != want {
			t.Errorf("after %q: got model %q, want %q", events, got, want)
		}
	}
}

func TestSetbacksAreBoundedAndCostNoAttempt(t *testing.T) {
	now := time.Unix(1e9, 0)
	for name, test := range map[string]struct {
		setback func(*loop.Job)
		bound   int
	}{
		"lapsed leases": {(*loop.Job).Expire, 10},
		"failed calls":  {func(j *loop.Job) { j.BackOff(now, "503", false) }, 6},
		"billed calls":  {func(j *loop.Job) { j.BackOff(now, "no verdict", true) }, 4},
	} {
		job, setbacks := play(loop.Rules{Attempts: 1}, ""), 0
		for ; job.State == tasks.Queued && setbacks < 100; setbacks++ {
			job.Acquire(now, loop.Lease{Token: "t"})
			test.setback(job)
		}
		if job.State != tasks.Failed || job.Error == "" || setbacks != test.bound || len(job.History) != 0 {
			t.Errorf("%s: after %d the job is %+v", name, setbacks, job)
		}
	}
}

func TestALeaseIsNotTakenFromItsHolder(t *testing.T) {
	job, now := play(loop.Rules{Attempts: 1}, ""), time.Unix(1e9, 0)
	job.Acquire(now, loop.Lease{Token: "first"})
	job.Acquire(now, loop.Lease{Token: "second"})
	job.Acquire(now.Add(time.Minute), loop.Lease{Token: "first"})
	if !job.LeasedTo("first") || !job.Lease.Until.Equal(now.Add(time.Minute+loop.LeaseTime)) {
		t.Errorf("the lease is %+v", job.Lease)
	}
}

func TestAPaidCallIsLostUntilItsHolderIsHeardFrom(t *testing.T) {
	job, lease := play(loop.Rules{Attempts: 1}, ""), loop.Lease{Token: "t", Paid: true}
	job.Acquire(time.Time{}, lease)
	job.Expire()
	if len(job.Lost) != 1 {
		t.Errorf("after the lease lapsed: %v", job.Lost)
	}
	job.Acquire(time.Time{}, lease)
	if len(job.Lost) != 0 {
		t.Errorf("after its holder woke: %v", job.Lost)
	}
}
