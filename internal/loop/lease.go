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
	// Under a real rate limit any job may be refused many times, so it takes about half an hour of
	// refusals to blame the job.
	maxRefusals = 30
)

// A Lease is one process's hold on a running job.
type Lease struct {
	// Token is unique to one claim.
	Token string    `json:"token"`
	Until time.Time `json:"until"`
	// Holder is the id of the process. The first release leaves it out.
	Holder string `json:"holder,omitempty"`
	// Paid marks a call that counts against a budget.
	Paid bool `json:"paid,omitempty"`
	// Meter is set for a paid call, except by the first release.
	Meter Meter `json:"meter,omitempty"`
	// Unsent marks a call that still waits for its turn, so that it cannot have been billed.
	Unsent bool `json:"unsent,omitempty"`
}

// A LostCall is a paid call whose reply never came.
type LostCall struct {
	Token string `json:"token"`
	Meter Meter  `json:"meter"`
	// Guess is its cost as judged from its request, if its process lived to say.
	Guess Money `json:"guess,omitempty"`
}

// A Position is one stage of one attempt. The first result for a position wins, whoever holds the lease.
type Position struct {
	Round   int
	Attempt int
	Stage   tasks.Stage
	// Subject identifies the texts that the stage works on. A store that has lost writes may come to the
	// same attempt again with other texts, and a result for the old ones must not be taken for them.
	Subject string
}

// Position returns what an active job is at.
func (j *Job) Position() Position {
	position := Position{Round: j.Round, Attempt: len(j.History), Stage: j.Stage}
	if j.Stage == tasks.StageGenerate {
		position.Attempt++
	} else if newest := j.Newest(); newest != nil {
		position.Subject = newest.Digest
	}
	for _, input := range j.Inputs {
		position.Subject += " " + input.Draft.Key
	}
	for _, layer := range j.Layers {
		position.Subject += " " + layer.Changes.Key
	}
	for _, feedback := range j.Instructions() {
		position.Subject += " " + feedback.Key
	}
	return position
}

// Active reports whether the job takes up room in its batch's window.
func (j *Job) Active() bool { return j.State == tasks.Queued || j.State == tasks.Running }

// Awaits reports whether the job still wants a result for position.
func (j *Job) Awaits(position Position) bool { return j.Active() && j.Position() == position }

// Claimable reports whether a delivery of the given epoch may start the job.
func (j *Job) Claimable(epoch int) bool { return j.State == tasks.Queued && j.Epoch == epoch }

// LeasedTo reports whether the lease is the one with this token.
func (j *Job) LeasedTo(token string) bool { return j.Lease != nil && j.Lease.Token == token }

// Acquire gives a queued job to the lease's owner, or renews the owner's lease. It leaves another's
// lease alone.
func (j *Job) Acquire(now time.Time, lease Lease) {
	switch {
	case j.State == tasks.Queued && lease.Paid:
		j.PaidLeases++
	case j.State != tasks.Queued && !j.LeasedTo(lease.Token):
		return
	}
	j.UnmarkLost(lease)
	lease.Until = now.Add(LeaseTime)
	j.State, j.Lease, j.NotBefore, j.Parked, j.DeclinedBy = tasks.Running, &lease, time.Time{}, "", nil
}

// Requeue puts an active job back in the queue, at no cost to it.
func (j *Job) Requeue(notBefore time.Time) {
	j.enqueue(j.Stage)
	j.NotBefore = notBefore
}

// Resend makes way for a new task for a queued job whose task is lost.
func (j *Job) Resend() { j.Epoch++ }

// Park requeues a job that must wait for a reason that its batch's status then shows.
func (j *Job) Park(why tasks.ReasonCode, notBefore time.Time) {
	j.Requeue(notBefore)
	j.Parked = why
}

// Expire takes a running job from a process that has died, or has stopped renewing its lease.
func (j *Job) Expire() {
	j.MarkLost(*j.Lease, 0)
	j.Expiries++
	if j.Expiries >= maxExpiries {
		j.Fail(fmt.Sprintf("%d processes in a row died or froze while working on this job", maxExpiries))
		return
	}
	j.Requeue(time.Time{})
}

// OnLastTry reports whether one more failed call that was not billed would fail the job.
func (j *Job) OnLastTry() bool { return j.Failures+1 >= maxFailures }

// BackOff takes a failed call that is worth trying again, after a wait that doubles each time.
func (j *Job) BackOff(now time.Time, why string, billed bool) {
	j.FailingSince = cmp.Or(j.FailingSince, now)
	j.Failures++
	if j.Failures >= maxFailures || billed && j.Failures >= maxBilledFailures {
		j.Fail(fmt.Sprintf("%s (%d calls in a row failed)", why, j.Failures))
		return
	}
	j.Requeue(now.Add(time.Second << (j.Failures - 1)))
	j.Error = why
}

// OnLastRefusal reports whether the job has met a rate limit so often that it may be the cause.
func (j *Job) OnLastRefusal() bool { return j.Refusals+1 >= maxRefusals }

// WaitAlone parks a job that meets a rate limit again while other jobs are answered. It waits for the
// stated time, and for longer with each refusal.
func (j *Job) WaitAlone(now time.Time, why string, stated time.Duration) {
	j.Park(tasks.ReasonRateLimit, now.Add(max(stated, min(time.Second<<min(j.Refusals-1, 6), time.Minute))))
	j.Refusals++
	j.Error = why
}

// RequeueAfterOutage requeues a job whose failed calls turned out to be an outage, and does not count them.
func (j *Job) RequeueAfterOutage(now time.Time) {
	j.Failures, j.FailingSince, j.Error = 0, cmp.Or(j.FailingSince, now), ""
	j.Requeue(time.Time{})
}

// Fail ends the job. A screener never ends one, so its failure passes the draft to the reviewer.
func (j *Job) Fail(why string) {
	if j.Stage == tasks.StageScreen {
		j.Screened(Screen{Error: why})
		return
	}
	j.settle(tasks.Failed)
	j.Error = why
}

// RecordCost records the cost of a call that changes nothing else. Recording it again does no harm.
func (j *Job) RecordCost(call Call) {
	billed := call.Cost != 0 || call.Tokens != tasks.Tokens{}
	if billed && !slices.ContainsFunc(j.Calls(), func(known Call) bool { return known.Token == call.Token }) {
		j.OtherCalls = append(j.OtherCalls, call)
	}
}

// MarkLost notes that the call under a lease went unanswered after it may have been billed.
func (j *Job) MarkLost(lease Lease, guess Money) {
	if j.UnmarkLost(lease); !lease.Paid || lease.Unsent {
		return
	}
	j.Lost = append(j.Lost, lease.Token)
	if lease.Meter != "" {
		j.LostCalls = append(j.LostCalls, LostCall{lease.Token, lease.Meter, guess})
	}
}

// UnmarkLost takes back [Job.MarkLost], for a call whose process has been heard from after all.
func (j *Job) UnmarkLost(lease Lease) {
	j.Lost = slices.DeleteFunc(j.Lost, func(token string) bool { return token == lease.Token })
	j.LostCalls = slices.DeleteFunc(j.LostCalls, func(call LostCall) bool { return call.Token == lease.Token })
}

func (j *Job) enqueue(stage tasks.Stage) {
	j.settle(tasks.Queued)
	j.Stage = stage
	j.Epoch++
}

// settle enters a state in which no process has the job.
func (j *Job) settle(state tasks.State) {
	if state != tasks.Queued {
		j.closeSample(nil)
	}
	j.State, j.Stage, j.Lease, j.NotBefore, j.Parked = state, "", nil, time.Time{}, ""
}
