package engine

import (
	"context"
	"errors"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/prompt"
	"github.com/redraft/redraft/tasks"
)

// callModel makes the stage's call. Unless it was answered, the outcome is complete.
//
// A job's own call cannot tell an outage from a request that the service chokes on, so a ping
// decides both when an outage is over and whether a job is to blame for its failures.
func (c *claim) callModel(ctx context.Context, request model.Request) (reply model.Reply, o outcome, answered bool) {
	if !c.pace(ctx) {
		return reply, o, false
	}
	o = c.begin()
	o.call.Model, o.call.Subscription = c.target.String(), c.target.Subscription
	if c.pass.Outage {
		if o.failure = c.ping(ctx, &o); o.failure != nil || ctx.Err() != nil {
			return reply, o, false
		}
		// The others need not wait for the real call. If this write fails, the next probe will do.
		_ = c.ledger.UpdateGates(ctx, func(gates gate.Table, _ time.Time) { gates.Pinged(c.caller) })
		c.pass = gate.Pass{}
	}
	sent := time.Now()
	reply, err := c.request(ctx, request, &o)
	o.failure, _ = errors.AsType[*model.Error](err)
	o.lost = err != nil && reply.Tokens == tasks.Tokens{} && (ctx.Err() != nil || time.Since(sent) >= c.Role(c.job.Stage).Timeout)
	// No other work hangs on a lone job, so someone who is waiting for it gets an answer.
	if unanswered(o.failure) && c.job.OnLastTry() && !c.alone {
		switch failure := c.ping(ctx, &o); {
		case failure != nil:
			failure.After = max(failure.After, o.failure.After)
			o.failure = failure
		case ctx.Err() != nil:
			o.failure = nil
		}
	}
	return reply, o, err == nil
}

// ping returns why the account cannot be used, or nil if it can.
func (c *claim) ping(ctx context.Context, o *outcome) *model.Error {
	_, err := c.request(ctx, prompt.Ping(), o)
	switch failure, _ := errors.AsType[*model.Error](err); {
	case unanswered(failure):
		return gate.Outage(failure)
	case shutsGate(failure):
		return failure
	}
	return nil
}

// request adds what one request consumed to the outcome's call.
func (c *claim) request(ctx context.Context, request model.Request, o *outcome) (model.Reply, error) {
	reply, err := c.Call(ctx, c.job.Stage, c.target, request)
	usd, known := c.target.Cost(reply)
	call := &o.call
	call.Finished, call.Cost, call.Unpriced = c.now(), call.Cost+loop.Dollars(usd), !known
	call.Tokens.Input += reply.Tokens.Input
	call.Tokens.Output += reply.Tokens.Output
	call.Tokens.Cached += reply.Tokens.Cached
	call.Tokens.Reasoning += reply.Tokens.Reasoning
	o.pause = reply.Pause
	return reply, err
}
