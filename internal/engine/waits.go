package engine

import (
	"context"
	"time"

	"github.com/redraft/redraft/internal/gate"
)

// gatePoll is how often a process that waits at a gate looks whether it has opened.
const gatePoll = 250 * time.Millisecond

// A gateView is the gates as they were lately, for reading only.
type gateView struct {
	gates gate.Table
	now   time.Time
}

// gateIsShut takes a store out of reach for a shut gate.
func (c *claim) gateIsShut(ctx context.Context) bool {
	view, err := c.gates.get(gatePoll/2, func() (view gateView, err error) {
		view.gates, view.now, err = c.ledger.Gates(ctx)
		return view, err
	})
	return err != nil || view.gates[c.caller.Account].Shut(view.now)
}

// rest keeps the slot, with no job in it, while a gate is in the way of its lane. Once all slots rest,
// the process has stopped pulling from that queue, and the jobs go to other processes.
func (c *claim) rest() {
	if c.pass.ModelOnly {
		sleep(c.serving, behindGateDelay) // No longer, since jobs that name another model can run.
		return
	}
	for sleep(c.serving, gatePoll) {
		if !c.gateIsShut(c.serving) {
			return
		}
	}
}

// pace waits for the call's turn under the rate limit, and reports whether to go on with it.
func (c *claim) pace(ctx context.Context) bool {
	rpm := c.Role(c.job.Stage).RPM
	if rpm <= 0 {
		return true
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.serving, cancel)()

	began := time.Now()
	start, booked := c.bookTurn(ctx, time.Duration(float64(time.Minute)/rpm))
	if !booked || !sleep(ctx, time.Until(start)) {
		return false
	}
	return time.Since(began) < gatePoll || c.pass.Probe || !c.gateIsShut(ctx)
}

// bookTurn has a lane's slots ask one at a time. Racing for one record, they would undo each other.
func (c *claim) bookTurn(ctx context.Context, gap time.Duration) (at time.Time, booked bool) {
	if c.lane.pacing.Acquire(ctx, 1) != nil {
		return at, false
	}
	defer c.lane.pacing.Release(1)
	for !booked && sleep(ctx, time.Until(at)) {
		err := persist(ctx, func() (err error) {
			at, booked, err = c.ledger.TakeTurn(ctx, string(c.job.Stage)+"/"+c.caller.Account, gap)
			return err
		})
		if err != nil {
			return at, false
		}
	}
	return at, booked
}
