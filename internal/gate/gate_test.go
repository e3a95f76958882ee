package gate_test

import (
	"testing"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func at(seconds int) time.Time { return time.Unix(1e9+int64(seconds), 0) }

func caller(job string) gate.Caller { return gate.Caller{Job: job, Account: "ours", Model: "small"} }

func failingSince(job string, seconds int) gate.Caller {
	c := caller(job)
	c.FailingSince = at(seconds)
	return c
}

func limit(seconds time.Duration) *model.Error {
	return &model.Error{Class: model.Wait, Code: tasks.ReasonRateLimit, After: seconds * time.Second}
}

func TestALimitHoldsUntilOneProbeIsAnswered(t *testing.T) {
	gates, a := gate.Table{}, caller("a")
	gates.Refused(at(0), a, gate.Pass{}, limit(60))
	gates.Answered(a, gate.Pass{})                 // A call that was already in flight.
	gates.Refused(at(1), a, gate.Pass{}, limit(5)) // And another.
	if pass := gates.Enter(at(59), a); !pass.Until.Equal(at(60)) {
		t.Fatalf("before the time: %+v", pass)
	}
	if pass := gates.Enter(at(59), gate.Caller{Account: "theirs"}); pass.Refused() {
		t.Error("another account waits too")
	}
	probe := gates.Enter(at(60), a)
	if second := gates.Enter(at(60), a); !probe.Probe || !second.Refused() {
		t.Fatalf("at the time: %+v and %+v", probe, second)
	}
	if gates.Answered(a, probe); len(gates) != 0 {
		t.Errorf("after the probe: %+v", gates["ours"])
	}
}

func TestOnlyDifferentJobsInARowMakeAnOutage(t *testing.T) {
	gates := gate.Table{}
	fail := func(jobs ...string) gate.Pass {
		for _, job := range jobs {
			gates.Unanswered(at(0), caller(job), gate.Pass{}, &model.Error{Class: model.Retry})
		}
		return gates.Enter(at(0), caller("z"))
	}
	if fail("a", "a", "a", "b").Refused() {
		t.Error("two jobs made an outage")
	}
	if gates.Answered(caller("z"), gate.Pass{}); fail("c", "d").Refused() {
		t.Error("an answer did not clear the failures")
	}
	if !fail("e").Refused() || !gates.Enter(at(1), caller("z")).Outage {
		t.Errorf("three jobs made no outage: %+v", gates["ours"])
	}
}

func TestAnUnknownModelSparesTheAccountUntilReopened(t *testing.T) {
	gates, a := gate.Table{}, caller("a")
	gates.Refused(at(0), a, gate.Pass{}, &model.Error{Class: model.Stop, Code: tasks.ReasonModel, ModelOnly: true})
	other := gates.Enter(at(1), gate.Caller{Account: "ours", Model: "large"})
	if same := gates.Enter(at(1), a); !same.Refused() || !same.ModelOnly || other.Refused() {
		t.Fatalf("the same model got %+v, and another %+v", same, other)
	}
	gates.Refused(at(1), gate.Caller{Account: "limited"}, gate.Pass{}, limit(60))
	gates.Reopen(func(string) bool { return true })
	if gates.Enter(at(2), a).Refused() || !gates["limited"].Shut(at(2)) {
		t.Errorf("reopening must end the stop and keep the limit: %+v", gates)
	}
}

func TestARateLimitOpensOnceItsProbeIsNotRefused(t *testing.T) {
	gates, a := gate.Table{}, caller("a")
	gates.Refused(at(0), a, gate.Pass{}, limit(1))
	gates.Enter(at(1), a) // A call of many minutes.
	if first, second := gates.Enter(at(4), a), gates.Enter(at(4), a); first.Refused() || second.Refused() {
		t.Errorf("got %+v and %+v", first, second)
	}
}

func TestAServerErrorThatNamesAWaitHoldsEveryone(t *testing.T) {
	gates := gate.Table{}
	gates.Unanswered(at(0), caller("a"), gate.Pass{}, &model.Error{Class: model.Retry, After: 25 * time.Second})
	if pass := gates.Enter(at(1), caller("b")); !pass.Until.Equal(at(25)) {
		t.Errorf("got %+v", pass)
	}
}

func TestAPingDoesNotBlameJobsThatAllFail(t *testing.T) {
	gates, a := gate.Table{}, caller("a")
	for _, job := range []string{"a", "b", "c"} {
		gates.Unanswered(at(10), caller(job), gate.Pass{}, &model.Error{Class: model.Retry})
	}
	gates.Enter(at(11), a)
	gates.Pinged(a)
	switch {
	case gates.Enter(at(11), a).Refused():
		t.Error("the ping did not open the gate")
	case !gates.IsOutage(at(60), failingSince("a", 10)):
		t.Error("a job is blamed for the outage")
	case gates.IsOutage(at(60), failingSince("a", 9)):
		t.Error("a job is excused that failed while others were answered")
	case gates.IsOutage(at(3600), failingSince("a", 10)):
		t.Error("bad jobs are excused for ever")
	}
}

func TestOnlyAnOutageThatExcusesItsJobsLengthensTheWait(t *testing.T) {
	for name, c := range map[string]struct {
		since int
		wait  time.Duration
	}{
		"jobs that failed while others were answered": {9, time.Second},
		"jobs that have failed only together":         {10, 8 * time.Second},
	} {
		gates, now, wait := gate.Table{}, at(10), time.Duration(0)
		for range 4 {
			for _, job := range []string{"a", "b", "c"} {
				gates.Unanswered(now, failingSince(job, c.since), gate.Pass{}, &model.Error{Class: model.Retry})
			}
			wait = gates.Enter(now, caller("z")).Until.Sub(now)
			now = now.Add(wait)
			gates.Enter(now, caller("z"))
			gates.Pinged(caller("z"))
		}
		if wait != c.wait {
			t.Errorf("%s: the fourth wait is %v, want %v", name, wait, c.wait)
		}
	}
}

func TestRefusalsThatComeTogetherSeldomChangeTheGate(t *testing.T) {
	gates, waits, last := gate.Table{}, map[time.Time]bool{}, at(0)
	for range 1000 {
		last = last.Add(time.Millisecond)
		gates.Refused(last, caller("a"), gate.Pass{}, limit(2))
		waits[gates["ours"].Until] = true
	}
	if until := gates["ours"].Until; len(waits) > 5 || until.Before(last.Add(2*time.Second)) {
		t.Errorf("the gate changed %d times, and opens %v after the last refusal", len(waits), until.Sub(last))
	}
}
