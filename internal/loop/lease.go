package loop

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/redraft/redraft/tasks"
)

const (
	// LeaseTime is how long a job stays with a process that has fallen silent.
	LeaseTime = 10 * time.Second
	// A job that takes this many processes down in a row fails, so that it cannot bill for ever.
	maxExpiries = 10
	// A job fails after this many failed calls in a row; fewer when each is billed.
	maxFailures       = 6
	maxBilledFailures = 4
)

// A Lease is one process's hold on a running job.
type Lease struct {
	// Token is unique to one claim.
	Token string    `json:"token"`
	Until time.Time `json:"until"`
	// Paid marks a call that counts against a budget.
	Paid bool `json:"paid,omitempty"`
}

// A Turn is one stage of one attempt. The first result for a turn wins, whoever holds the lease.
type Turn struct {
	Round   int
	Attempt int
	Stage   tasks.Stage
}

// Turn returns what an active job is at.
func (j *Job) Turn() Turn {
	turn := Turn{Round: j.Round, Attempt: len(j.History), Stage: j.Stage}
	if j.Stage == tasks.StageGenerate {
		turn.Attempt++
	}
	return turn
}

// Active reports whether the job takes up room in its batch's window.
func (j *Job) Active() bool { return j.State == tasks.Queued || j.State == tasks.Running }

// Awaits reports whether the job still wants a result for turn.
func (j *Job) Awaits(turn Turn) bool { return j.Active() && j.Turn() == turn }

// Claimable reports whether a delivery of the given epoch may start the job.
func (j *Job) Claimable(epoch int) bool { return j.State == tasks.Queued && j.Epoch == epoch }

// HeldBy reports whether the lease is the one with this token.
func (j *Job) HeldBy(token string) bool { return j.Lease != nil && j.Lease.Token == token }

// Hold gives a queued job to the lease's owner, or renews the owner's lease. It leaves another's
// lease alone.
func (j *Job) Hold(now time.Time, lease Lease) {
	switch {
	case j.State == tasks.Queued && lease.Paid:
		j.PaidLeases++
	case j.State != tasks.Queued && !j.HeldBy(lease.Token):
		return
	}
	j.SetLost(lease, false)
	lease.Until = now.Add(LeaseTime)
	j.State, j.Lease, j.NotBefore, j.Parked = tasks.Running, &lease, time.Time{}, ""
}

// Requeue puts an active job back in the queue, at no cost to it.
func (j *Job) Requeue(notBefore time.Time) {
	j.enqueue(j.Stage)
	j.NotBefore = notBefore
}

// Resend makes way for a new task for a queued job whose task is lost.
func (j *Job) Resend() { j.Epoch++ }

// Park requeues a job that the batch's budget keeps from starting.
func (j *Job) Park(why tasks.ReasonCode, notBefore time.Time) {
	j.Requeue(notBefore)
	j.Parked = why
}

// Expire takes a running job from a process that has stopped renewing its lease.
func (j *Job) Expire() {
	j.SetLost(*j.Lease, true)
	j.Expiries++
	if j.Expiries >= maxExpiries {
		j.Fail(fmt.Sprintf("%d processes in a row died or froze while working on this job", maxExpiries))
		return
	}
	j.Requeue(time.Time{})
}

// OnLastTry reports whether one more failed call that was not billed would fail the job.
func (j *Job) OnLastTry() bool { return j.Failures+1 >= maxFailures }

// Stumble takes a failed call that is worth trying again, after a wait that doubles each time.
func (j *Job) Stumble(now time.Time, why string, billed bool) {
	j.FailingSince = cmp.Or(j.FailingSince, now)
	j.Failures++
	if j.Failures >= maxFailures || billed && j.Failures >= maxBilledFailures {
		j.Fail(fmt.Sprintf("%s (%d calls in a row failed)", why, j.Failures))
		return
	}
	j.Requeue(now.Add(time.Second << (j.Failures - 1)))
	j.Error = why
}

// Excuse requeues a job whose failed calls turned out to be an outage, and does not count them.
func (j *Job) Excuse(now time.Time) {
	j.Failures, j.FailingSince, j.Error = 0, cmp.Or(j.FailingSince, now), ""
	j.Requeue(time.Time{})
}

// Fail ends the job.
func (j *Job) Fail(why string) {
	j.settle(tasks.Failed)
	j.Error = why
}

// Waste records the cost of a call that changes nothing else. Recording it again does no harm.
func (j *Job) Waste(call Call) {
	billed := call.Cost != 0 || call.Tokens != tasks.Tokens{}
	if billed && !slices.ContainsFunc(j.Calls(), func(known Call) bool { return known.Token == call.Token }) {
		j.Wasted = append(j.Wasted, call)
	}
}

// SetLost notes whether the call under a lease went unanswered after it may have been billed. A late
// reply takes that back.
func (j *Job) SetLost(lease Lease, lost bool) {
	j.Lost = slices.DeleteFunc(j.Lost, func(token string) bool { return token == lease.Token })
	if lost && lease.Paid {
		j.Lost = append(j.Lost, lease.Token)
	}
}

func (j *Job) enqueue(stage tasks.Stage) {
	j.settle(tasks.Queued)
	j.Stage = stage
	j.Epoch++
}

// settle enters a state in which no process has the job.
func (j *Job) settle(state tasks.State) {
	j.State, j.Stage, j.Lease, j.NotBefore, j.Parked = state, "", nil, time.Time{}, ""
}
