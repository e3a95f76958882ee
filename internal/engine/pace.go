package engine

import (
	"context"
	"time"
)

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
