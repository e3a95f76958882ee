package gate

import (
	"cmp"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// Unanswered notes a call that got no answer. Enough of them make an outage, which shuts the gate,
// and so does one that says when to come back.
func (t Table) Unanswered(now time.Time, caller Caller, pass Pass, failure *model.Error) {
	g := t.gate(caller.Account, caller)
	if len(g.Failing) < outageJobs && !slices.Contains(g.Failing, caller.Job) {
		g.Failing, g.FailingSince = append(g.Failing, caller.Job), cmp.Or(g.FailingSince, now)
	}
	if g.Code == "" {
		g.Until = now
	}
	if g.Code == "" && !g.covers(now, caller) {
		g.Refusals = 0 // The job may be the cause, so the others wait only for a prompt ping.
	}
	if pass.Probe || failure.After > 0 || len(g.Failing) == outageJobs {
		t.Refused(now, caller, pass, Outage(failure))
	}
}

// Outage turns a failure that is known to be the service's own into a wait.
func Outage(failure *model.Error) *model.Error {
	return &model.Error{Class: model.Wait, Code: tasks.ReasonOutage, Message: failure.Message, After: failure.After}
}

// Pinged opens a gate whose probe, a tiny request, was answered. An overloaded service may answer
// nothing larger, so the gate remembers the outage until a job's own call is answered.
func (t Table) Pinged(caller Caller) {
	if g := t[caller.Account]; g != nil && g.Probing {
		g.Code, g.Message, g.Probing = "", "", false
	}
}

// IsOutage reports whether a job's failures are an outage's and not its own: other jobs fail too, and
// none has had an answer since they began. That holds for a while only, so a batch of nothing but bad
// jobs still ends.
func (t Table) IsOutage(now time.Time, caller Caller) bool {
	g := t[caller.Account]
	return g != nil && len(g.Failing) == outageJobs && g.covers(now, caller)
}

// covers reports whether the gate's run of failures is recent, and holds all of the caller's.
func (g *Gate) covers(now time.Time, caller Caller) bool {
	return !g.FailingSince.After(cmp.Or(caller.FailingSince, now)) && now.Sub(g.FailingSince) < doubtTime
}
