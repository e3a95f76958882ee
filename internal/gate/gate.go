// Package gate decides when an account may be called.
//
// A gate is shut by a rate limit, an outage or a fault that needs a person. When its time is up, one
// call probes; the gate opens if that call gets an answer. The [Table] of gates is a stored record,
// so every process obeys what any of them has learnt. This package does no I/O.
package gate

import (
	"maps"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

const (
	// probeTime is how long others wait for a probe before another is sent.
	probeTime = 10 * time.Second
	// rateProbeTime is how soon a rate limit refuses a call that it is going to refuse.
	rateProbeTime = 3 * time.Second
	// headStart is how long a job that a rate limit has refused leaves the probe to other jobs.
	headStart = 500 * time.Millisecond
	// slack is added to a wait that is lengthened, so that a thousand refusals need only a few writes.
	slack = 250 * time.Millisecond
	// outageJobs is how many different jobs must fail in a row to make an outage.
	outageJobs = 3
	// doubtTime is how long jobs that all fail are taken for an outage even though pings succeed.
	doubtTime = 10 * time.Minute
	// forgetAfter is how long a gate that nobody probes is kept.
	forgetAfter = 24 * time.Hour
)

// A Table holds the gates that are shut or have seen failures, by account or by account and model.
type Table map[string]*Gate

// A Gate guards an account, or one of its models.
type Gate struct {
	Account string `json:"account"`
	// Code is empty while the gate is open.
	Code    tasks.ReasonCode `json:"code,omitempty"`
	Message string           `json:"message,omitempty"`
	// NeedsPerson marks a fault that waiting will not mend.
	NeedsPerson bool      `json:"needs_person,omitempty"`
	Until       time.Time `json:"until"`
	Probing     bool      `json:"probing,omitempty"`
	// Refusals counts the times in a row that it was shut.
	Refusals int `json:"refusals,omitempty"`
	// Blocks lists the lanes, or for a model's gate the routes, whose jobs have come up against it.
	Blocks []string `json:"blocks,omitempty"`
	// Failing lists the first few jobs whose calls have got no answer, since FailingSince and with no
	// job's call answered between.
	Failing      []string  `json:"failing,omitempty"`
	FailingSince time.Time `json:"failing_since,omitzero"`
}

// A Caller is a job about to use an account.
type Caller struct {
	Job     string
	Account string
	Model   string
	// Lane is the job's queue, and Route that with the model as the task names it.
	Lane, Route string
	// Aside marks an account other than the one that the rest of the lane uses.
	Aside bool
	// FailingSince is when the job's present run of failed calls began, if it has one.
	FailingSince time.Time
	// WasRefused marks a job that has met a rate limit since its last result.
	WasRefused bool
}

// ModelKey is the key of one model's gate. That of an account's gate is the account.
func ModelKey(account, name string) string { return account + " " + name }

func (c Caller) keys() [2]string { return [2]string{c.Account, ModelKey(c.Account, c.Model)} }

// A Pass is the answer to a caller.
type Pass struct {
	// Until, if set, refuses the call: nothing may start before then.
	Until time.Time
	// ModelOnly marks a refusal that leaves the account's other models usable.
	ModelOnly bool
	// NeedsPerson marks a refusal that waiting will not end.
	NeedsPerson bool
	// Probe marks the call that finds out whether the gate can open; Outage says what shut it.
	Probe, Outage bool
}

// Refused reports whether the call must not be made.
func (p Pass) Refused() bool { return !p.Until.IsZero() }

// Shut reports whether the gate is shut at the moment.
func (g *Gate) Shut(now time.Time) bool { return g != nil && g.Code != "" && now.Before(g.Until) }

// opensFor returns when the caller may probe. A job that was refused before may be the cause, so any
// other job goes first.
func (g *Gate) opensFor(caller Caller) time.Time {
	switch {
	case g == nil || g.Code == "":
		return time.Time{}
	case caller.WasRefused && g.Code == tasks.ReasonRateLimit && !g.Probing:
		return g.Until.Add(headStart)
	}
	return g.Until
}

// Shut reports whether the gate of the caller's account or model would refuse it.
func (t Table) Shut(now time.Time, caller Caller) bool {
	keys := caller.keys()
	return now.Before(t[keys[0]].opensFor(caller)) || now.Before(t[keys[1]].opensFor(caller))
}

// Blames reports whether a refusal is the job's own: a rate limit has refused it before, other calls have
// opened the gate since, and none of them has shut it again.
func (t Table) Blames(now time.Time, caller Caller, pass Pass, failure *model.Error) bool {
	return failure != nil && failure.Code == tasks.ReasonRateLimit && caller.WasRefused && !pass.Probe && !t.Shut(now, caller)
}

// HoldsUp reports whether the gate, shut or being probed, is in the way of a lane or of one route in it.
func (g *Gate) HoldsUp(lane, route string) bool {
	return g.Code != "" && (slices.Contains(g.Blocks, lane) || slices.Contains(g.Blocks, route))
}

// Enter asks whether the caller may start. If its call is to be the probe, the table changes, and
// the call may be made only once that change is stored.
func (t Table) Enter(now time.Time, caller Caller) Pass {
	for i, key := range caller.keys() {
		if g := t[key]; now.Before(g.opensFor(caller)) {
			g.block(caller, i > 0)
			return Pass{Until: g.opensFor(caller), ModelOnly: i > 0, NeedsPerson: g.NeedsPerson}
		}
	}
	var pass Pass
	for _, key := range caller.keys() {
		switch g := t[key]; {
		case g == nil || g.Code == "":
		case g.Probing && g.Code == tasks.ReasonRateLimit:
			delete(t, key) // The probe was not refused. It may take minutes more to finish.
		default:
			g.Probing, g.Until = true, now.Add(probeTime)
			if g.Code == tasks.ReasonRateLimit {
				g.Until = now.Add(rateProbeTime)
			}
			pass.Probe, pass.Outage = true, pass.Outage || g.Code == tasks.ReasonOutage
		}
	}
	return pass
}

// Answered notes that the account answered. Only a probe opens a shut gate: any other call began
// before the gate was shut.
func (t Table) Answered(caller Caller, pass Pass) {
	for _, key := range caller.keys() {
		switch g := t[key]; {
		case g == nil:
		case g.Code == "" || g.Probing && pass.Probe:
			delete(t, key)
		default:
			g.Failing, g.FailingSince = nil, time.Time{}
		}
	}
}

// Refused shuts a gate for an error of class wait or stop.
func (t Table) Refused(now time.Time, caller Caller, pass Pass, failure *model.Error) {
	key := caller.Account
	if failure.ModelOnly {
		key = ModelKey(caller.Account, caller.Model)
		if g := t[caller.Account]; g != nil && g.Probing && pass.Probe {
			delete(t, caller.Account) // The account itself answered.
		}
	}
	g := t.gate(key, caller)
	fresh := !g.Shut(now) || g.Probing && pass.Probe
	if fresh {
		g.Refusals++
	}
	wait := failure.After
	if wait <= 0 {
		wait = backOff(failure, g.Refusals)
	}
	// Calls that were in flight when the gate shut may lengthen the wait, but never shorten it.
	if until := now.Add(wait); fresh || failure.After > 0 && until.After(g.Until) {
		if !fresh {
			until = until.Add(slack)
		}
		g.Code, g.Message, g.NeedsPerson = failure.Code, failure.Message, failure.Class == model.Stop
		g.Until, g.Probing = until, false
	}
	g.block(caller, failure.ModelOnly)
}

// Reopen opens the gates that wait for a person, of the accounts that match. The fault may have
// been mended; if not, the next call shuts the gate again.
func (t Table) Reopen(match func(account string) bool) {
	maps.DeleteFunc(t, func(_ string, g *Gate) bool { return g.NeedsPerson && match(g.Account) })
}

// ProbeNow ends every wait, however long it was said to be, since a person may have raised the limit.
// One call then tests each gate.
func (t Table) ProbeNow(now time.Time) {
	for _, g := range t {
		if g.Shut(now) {
			g.Until, g.Probing = now.Add(-headStart), false
		}
	}
}

// Forget drops the gates of accounts that nobody uses any more.
func (t Table) Forget(now time.Time) {
	maps.DeleteFunc(t, func(_ string, g *Gate) bool { return now.Sub(g.Until) > forgetAfter })
}

func (t Table) gate(key string, caller Caller) *Gate {
	if t[key] == nil {
		t[key] = &Gate{Account: caller.Account}
	}
	return t[key]
}

func (g *Gate) block(caller Caller, modelOnly bool) {
	blocked := caller.Lane
	if modelOnly || caller.Aside {
		blocked = caller.Route
	}
	if !slices.Contains(g.Blocks, blocked) {
		g.Blocks = append(g.Blocks, blocked)
	}
}

// backOff is the wait when the provider names none.
func backOff(failure *model.Error, refusals int) time.Duration {
	first, most := 2*time.Second, time.Minute
	switch {
	case failure.Class == model.Stop:
		first, most = 30*time.Second, 5*time.Minute
	case failure.Code == tasks.ReasonOutage:
		first, most = time.Second, 20*time.Second
	case failure.Code == tasks.ReasonUsageLimit:
		most = 15 * time.Minute // Each probe may be billed as overage.
	}
	return min(first<<min(refusals-1, 10), most)
}
