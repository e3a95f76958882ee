package engine

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/queue"
	"github.com/redraft/redraft/tasks"
)

const (
	// A job that cannot start looks again after one of these. A resume does not wait for them.
	behindCallsDelay = time.Second
	behindGateDelay  = 3 * time.Second
	parkedDelay      = time.Minute
	// declinedRest keeps a slot from taking the job that it has just left to another process.
	declinedRest = 250 * time.Millisecond
)

// A claim is one process's attempt to lease a delivered job and, if that succeeds, the lease.
type claim struct {
	engine *Engine
	worker *Worker
	lane   *lane
	id     ledger.JobID
	// texts are those of the job that are in hand.
	texts loop.Texts

	// renewing guards lease and leased while the stage runs.
	renewing sync.Mutex
	lease    loop.Lease
	// leased is the commit that last took or renewed the lease, if it is known to have.
	leased *ledger.Txn

	// These are as of the commit that took the lease.
	job            *loop.Job
	position       loop.Position
	alone          bool // It is the only job of its batch.
	budgeted       bool
	sharedPrefixes []string
	// skew is how far the store's clock is ahead of this host's.
	skew time.Duration

	// These are what admit decided.
	target provider.Target
	caller gate.Caller
	pass   gate.Pass
	// declined marks a job that was given back for want of a price.
	declined bool
	// laneBlocked marks a refusal by a gate that would refuse most of the lane's other jobs too.
	laneBlocked bool
}

// handle takes a delivery through claim, execution and commit. It reports a stall, as [queue.Consumer] asks.
func (w *Worker) handle(l *lane, delivery queue.Delivery) (stalled bool) {
	switch c, won := w.claim(l, delivery); {
	case won:
		c.commit(c.underLease(c.execution().run))
	case w.engine.ledger.Unsupported(c.id.Batch) != nil:
		w.handBack(delivery)
		return true
	case c.laneBlocked:
		return c.rest()
	case c.declined:
		sleep(c.worker.serving, declinedRest)
		return true
	}
	return false
}

// claim tries to take the lease of a delivered job.
func (w *Worker) claim(l *lane, delivery queue.Delivery) (c *claim, won bool) {
	c = &claim{engine: w.engine, worker: w, lane: l, id: delivery.Job, texts: delivery.Texts, lease: loop.Lease{Token: uuid.NewString(), Holder: w.self.ID}}
	t, err := c.update(w.calling, nil, func(t *ledger.Txn, job *loop.Job) error {
		switch {
		case !job.Claimable(delivery.Epoch):
		case w.serving.Err() != nil || !w.wants(c.id.Batch):
			job.Resend()
		default:
			return c.admit(w.calling, t, job)
		}
		return nil
	})
	if err != nil {
		return c, false // The sweeper sends the delivery again, if the job still exists.
	}
	c.job, c.alone, c.skew = t.Job(c.id.N), t.Batch.Total() == 1, time.Until(t.Now)
	c.position, c.leased, c.budgeted = c.job.Position(), t, t.Batch.Budget > 0
	c.sharedPrefixes = t.Batch.SharedPrefixes
	w.followUp(t, c.id.N, c.texts)
	switch won = c.job.LeasedTo(c.lease.Token); {
	case won:
		l.started(c.caller.Model)
	case c.pass.Refused() && t.Batch.HasChoice():
		w.advanceSoon(t.ID) // Its jobs for other models may now have room.
	}
	return c, won
}

// laneIsBlocked reports whether the gate that refused this job would refuse most of its lane too.
func (c *claim) laneIsBlocked() bool {
	switch {
	case c.caller.Aside:
		return false
	case !c.pass.ModelOnly:
		return true
	case c.pass.NeedsPerson && ledger.Route(c.caller.Route).NamesModel():
		return false
	}
	return !c.lane.servesOtherThan(c.caller.Model)
}

// update changes the job and the gates, however long the store takes to let it. It carries out a
// cancel of the batch. Given the commit before, it first tries to go on from that without a read.
func (c *claim) update(ctx context.Context, before *ledger.Txn, change func(*ledger.Txn, *loop.Job) error) (t *ledger.Txn, err error) {
	apply := func(t *ledger.Txn) error {
		if t.Batch.Cancelled {
			t.Job(c.id.N).Cancel()
		}
		return change(t, t.Job(c.id.N))
	}
	if before != nil {
		if t, err = c.engine.ledger.Continue(ctx, before, apply); !IsTransient(err) {
			return t, err
		}
	}
	err = persist(ctx, func() error {
		t, err = c.engine.ledger.Update(ctx, c.id.Batch, ledger.Want{Jobs: []int{c.id.N}, Gates: true}, apply)
		return err
	})
	return t, err
}

// followUp does what follows a change to a job: a delivery for its next stage, or more room in its batch.
func (w *Worker) followUp(t *ledger.Txn, n int, texts loop.Texts) {
	switch job := t.Job(n); {
	case job.State == tasks.Queued:
		w.engine.deliver(w.storing, t, texts)
		w.openLane(ledger.RouteOf(job).Lane())
	case !job.Active():
		w.advanceSoon(t.ID)
	}
}

// admit takes the lease if the budget and the gates allow the call, and requeues the job if not.
func (c *claim) admit(ctx context.Context, t *ledger.Txn, job *loop.Job) error {
	c.pass, c.declined, c.laneBlocked = gate.Pass{}, false, false
	unusable := c.resolveTarget(job)
	if c.lease.Paid && t.Batch.Budget > 0 {
		if reserved, err := c.reserveOrRequeue(ctx, t, job); !reserved {
			return err
		}
	}
	if unusable != nil {
		t.Gates.Refused(t.Now, c.caller, c.pass, unusable) // So that status shows it like any other stop.
	}
	c.pass = t.Gates.Enter(t.Now, c.caller)
	switch c.laneBlocked = c.pass.Refused() && c.laneIsBlocked(); {
	case !c.pass.Refused():
		mayWait := c.engine.models.For(job.Stage).RPM > 0 || c.pass.Outage || len(t.Batch.SharedPrefixes) > 0
		c.lease.Unsent = c.lease.Paid && mayWait
		job.Acquire(t.Now, c.lease)
	case c.laneBlocked:
		job.Requeue(time.Time{}) // This slot rests, and another host may take the job.
	default:
		// The lane goes on with its other jobs, so this one must not come straight back.
		job.Requeue(t.Now.Add(min(c.pass.Until.Sub(t.Now), behindGateDelay)))
	}
	return nil
}

// resolveTarget finds the model and the account for the job's stage, or says why this process has none.
func (c *claim) resolveTarget(job *loop.Job) (unusable *model.Error) {
	route := ledger.RouteOf(job)
	c.caller = gate.Caller{
		Job: c.id.String(), Account: c.lane.account, Lane: string(route.Lane()), Route: string(route),
		FailingSince: job.FailingSince, WasRefused: job.Refusals > 0,
	}
	if job.Stage == tasks.StageCheck {
		return nil
	}
	var err error
	if c.target, err = c.engine.models.Target(job.Stage, job.Model().Name); err != nil {
		c.caller.Account, c.caller.Aside = c.worker.unsetAccount(), true
		return stopFor(tasks.ReasonSetup, err)
	}
	c.caller.Account, c.caller.Model, c.lease.Paid = c.target.Account, c.target.Name, !c.target.Subscription
	c.caller.Aside = c.caller.Account != c.lane.account
	if c.lease.Paid {
		c.lease.Meter = loop.MeterOf(job.Stage, c.target.String())
	}
	return nil
}

// execution returns the work that the lease was taken for.
func (c *claim) execution() *execution {
	return &execution{
		id: c.id, job: c.job, texts: c.texts, ledger: c.engine.ledger, sandbox: &c.worker.sandbox, sharedPrefixes: c.sharedPrefixes,
		call: &modelCall{
			models: c.engine.models, ledger: c.engine.ledger, pingTimeouts: &c.worker.pingTimeouts, refusals: &c.worker.refusals,
			job: c.job, alone: c.alone, target: c.target, caller: c.caller, pass: c.pass, token: c.lease.Token, host: c.engine.host,
			now: c.now, awaitCache: c.awaitCache, awaitTurn: c.awaitTurn, markSent: c.markSent,
		},
	}
}

// now is the store's clock, without asking the store.
func (c *claim) now() time.Time { return time.Now().Add(c.skew).UTC().Truncate(time.Millisecond) }
