package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/prompt"
)

const firstPingTimeout = 20 * time.Second

// pingTimeouts gives each model's next ping twice the time that the last one took. So a slow local model
// gets the time that it needs, and a ping that hangs lasts no longer than the outage has so far.
type pingTimeouts struct{ took sync.Map }

func (p *pingTimeouts) next(model string) time.Duration {
	stored, _ := p.took.Load(model)
	took, _ := stored.(time.Duration)
	return max(2*took, firstPingTimeout)
}

// ping sends a tiny request, and returns why the account cannot be used, or nil if it can.
func (c *modelCall) ping(ctx context.Context, o *outcome) *model.Error {
	if failure := c.sendPing(ctx, o); shutsGate(failure) {
		return failure
	}
	return nil
}

// sendPing returns the failure of a ping, in which no answer is an outage.
func (c *modelCall) sendPing(ctx context.Context, o *outcome) *model.Error {
	key := gate.ModelKey(c.caller.Account, c.caller.Model)
	timeout, began, started := c.pingTimeouts.next(key), time.Now(), c.now()
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := c.models.Call(limited, c.job.Stage, c.target, prompt.Ping())
	c.pingTimeouts.took.Store(key, time.Since(began))

	call := c.record(fmt.Sprintf("%s/ping%d", c.token, len(o.pings)+1), started, reply)
	call.Ping = true
	o.pings, o.call.Finished, o.pause = append(o.pings, call), call.Finished, reply.Pause

	switch failure, _ := errors.AsType[*model.Error](err); {
	case err != nil && limited.Err() != nil && ctx.Err() == nil:
		return gate.Outage(&model.Error{Message: fmt.Sprintf("%s did not answer a tiny request within %v", c.target, timeout.Round(time.Second))})
	case unanswered(failure):
		return gate.Outage(failure)
	default:
		return failure
	}
}
