package engine

import (
	"context"
	"time"

	"github.com/redraft/redraft/internal/gate"
)

// gatePoll is how often a process that waits at a gate looks whether it has opened.
const gatePoll = 250 * time.Millisecond

// longestModelRest bounds a rest at one model's gate, since the lane may have jobs for other models.
const longestModelRest = time.Second

// A gateView is the gates as they were lately, for reading only.
type gateView struct {
	gates gate.Table
	now   time.Time
}

// gateIsShut takes a store out of reach for a shut gate.
func (c *claim) gateIsShut(ctx context.Context) bool {
	view, err := c.worker.gates.get(gatePoll/2, func() (view gateView, err error) {
		view.gates, view.now, err = c.engine.ledger.Gates(ctx)
		return view, err
	})
	return err != nil || view.gates.Shut(view.now, c.caller)
}

// rest keeps the slot, with no job in it, while a gate is in the way of its lane. Once all slots rest,
// the process has stopped pulling from that queue, and the jobs go to other processes.
func (c *claim) rest() (stillShut bool) {
	for began := time.Now(); sleep(c.worker.serving, gatePoll) && c.gateIsShut(c.worker.serving); {
		if c.pass.ModelOnly && time.Since(began) >= longestModelRest {
			return true
		}
	}
	return false
}
