package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/role"
	"github.com/redraft/redraft/tasks"
)

// A modelCall is one job's request to its model, with the pings around it.
type modelCall struct {
	models       *role.Models
	ledger       *ledger.Ledger
	pingTimeouts *pingTimeouts
	refusals     *refusals
	host         string

	job    *loop.Job
	alone  bool // It is the only job of its batch.
	target provider.Target
	caller gate.Caller
	pass   gate.Pass
	// token is that of the lease.
	token string

	// now is the store's clock.
	now func() time.Time
	// awaitCache waits while another call warms the cache. If it says to go on, done must follow the call.
	awaitCache func(context.Context, model.Request) (done func(answered bool), goOn bool)
	// awaitTurn waits under the rate limit, and markSent notes that the request goes out. Each reports
	// whether to go on.
	awaitTurn, markSent func(context.Context) bool
}

// begin returns the outcome of a stage that starts now.
func (c *modelCall) begin() outcome {
	return outcome{pass: c.pass, call: loop.Call{Token: c.token, Stage: c.job.Stage, Model: c.target.String(), Started: c.now()}}
}

// make sends the request. Unless it was answered, the outcome is complete.
//
// A job's own call cannot tell a fault of the service from a request that the service will not take, so a
// ping decides both when an outage is over and whether a job is to blame for its failures.
func (c *modelCall) make(ctx context.Context, request model.Request) (reply model.Reply, o outcome, answered bool) {
	done, goOn := c.awaitCache(ctx, request)
	if !goOn {
		return reply, o, false
	}
	defer func() { done(answered) }()
	if !c.awaitTurn(ctx) {
		return reply, o, false
	}
	o = c.begin()
	if c.pass.Outage {
		if o.failure = c.ping(ctx, &o); o.failure != nil || ctx.Err() != nil {
			return reply, o, false
		}
		// The others need not wait for the real call. If this write fails, the next probe will do.
		_ = c.ledger.UpdateGates(ctx, func(gates gate.Table, _ time.Time) { gates.Pinged(c.caller) })
		o.pass = gate.Pass{}
	}
	if !c.markSent(ctx) {
		return reply, o, false
	}
	sent := time.Now()
	reply, err := c.models.Call(ctx, c.job.Stage, c.target, request)
	o.call, o.pause = c.record(o.call.Token, o.call.Started, reply), reply.Pause
	if err == nil {
		c.refusals.clear(c.caller)
		return reply, o, true
	}
	o.failure, _ = errors.AsType[*model.Error](err)
	if o.failure != nil && o.failure.Class == model.Fail && reply.Tokens == (tasks.Tokens{}) && c.refusals.add(c.caller) {
		c.stopIfAllAreRefused(ctx, &o)
		return reply, o, false
	}
	cutOff := ctx.Err() != nil || time.Since(sent) >= c.models.For(c.job.Stage).Timeout || o.failure != nil && o.failure.BrokeOff
	if o.lost = cutOff && !shutsGate(o.failure) && reply.Tokens == (tasks.Tokens{}); o.lost {
		o.guess = c.guessCost(request)
	}
	if o.failure != nil && c.inDoubt(o.failure, o.pass) {
		c.assignBlame(ctx, &o)
	}
	return reply, o, false
}

// inDoubt reports whether a failure is about to stop an account or to fail a job, and may be the other's fault.
func (c *modelCall) inDoubt(failure *model.Error, pass gate.Pass) bool {
	switch {
	case unanswered(failure): // No other work hangs on a lone job, so someone who is waiting for it gets an answer.
		return c.job.OnLastTry() && !c.alone
	case failure.Code == tasks.ReasonRateLimit:
		return c.job.OnLastRefusal() && !pass.Probe
	}
	return failure.Unconfirmed
}

// assignBlame pings. If that fails too, the fault is the account's, and otherwise the job's.
func (c *modelCall) assignBlame(ctx context.Context, o *outcome) {
	switch failure := c.ping(ctx, o); {
	case failure != nil:
		failure.After = max(failure.After, o.failure.After)
		o.failure = failure
	case ctx.Err() != nil:
		o.failure = nil
	case shutsGate(o.failure):
		o.failure = &model.Error{Class: model.Fail, Message: "only this job is refused, and other requests are answered: " + o.failure.Message}
	}
}

// record returns the stored form of a request that has just ended.
func (c *modelCall) record(token string, started time.Time, reply model.Reply) loop.Call {
	usd, known := c.target.Cost(reply)
	return loop.Call{
		Token: token, Stage: c.job.Stage, Model: c.target.String(), Tokens: reply.Tokens, Started: started, Finished: c.now(),
		Cost: loop.Dollars(usd), Unpriced: !known, Subscription: c.target.Subscription, ResolvedModel: reply.ResolvedModel,
		Host: c.host, PID: os.Getpid(),
	}
}

// guessCost is for a lost call that no earlier one gives a price for.
func (c *modelCall) guessCost(request model.Request) loop.Money {
	const longReply = 4096
	tokens := tasks.Tokens{Input: request.EstimateInput(), Output: int64(cmp.Or(request.MaxTokens, longReply))}
	usd, _ := c.target.Cost(model.Reply{Tokens: tokens})
	return loop.Dollars(usd)
}
