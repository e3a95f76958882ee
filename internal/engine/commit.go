package engine

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// renewEvery is also how soon a call notices that its job was cancelled.
const renewEvery = loop.LeaseTime / 5

// An outcome is what came of a claim. With neither a result nor a failure, the call was cut off or
// never made.
type outcome struct {
	// result applies the draft, check or verdict to the job, and texts are what it refers to.
	result  func(*loop.Job)
	texts   ledger.Texts
	failure *model.Error
	// pause asks the account to rest after a good reply.
	pause *model.Error
	call  loop.Call
	pings []loop.Call
	// lost marks a request that was cut off, timed out or broke off, and so may have been billed.
	lost       bool
	promptCost loop.Money
}

// underLease renews the lease while work runs. It cuts work off when the job no longer wants the
// result. Losing the lease is not enough: the call is paid for, and may yet be the first to finish.
func (c *claim) underLease(work func(context.Context) outcome) outcome {
	ctx, cutOff := context.WithCancel(c.calling)
	var renewer sync.WaitGroup
	defer renewer.Wait()
	defer cutOff()
	renewer.Go(func() {
		for sleep(ctx, renewEvery) {
			if !c.renew(ctx) {
				cutOff()
			}
		}
	})
	return work(ctx)
}

// renew reports whether the job still wants this call's result.
func (c *claim) renew(ctx context.Context) bool {
	c.renewing.Lock()
	defer c.renewing.Unlock()
	t, err := c.update(ctx, nil, func(t *ledger.Txn, job *loop.Job) error {
		if job.Awaits(c.turn) {
			job.Hold(t.Now, c.lease)
		}
		return nil
	})
	if err != nil {
		return false
	}
	c.leased = nil
	if t.Job(c.id.N).HeldBy(c.lease.Token) {
		c.leased = t
	}
	return t.Job(c.id.N).Awaits(c.turn)
}

// markSent notes that the call is about to go out, and reports whether the job still wants it. Under a
// budget that is stored first; otherwise the next renewal stores it.
func (c *claim) markSent(ctx context.Context) bool {
	c.renewing.Lock()
	waited := c.lease.Unsent
	c.lease.Unsent = false
	c.renewing.Unlock()
	return !waited || !c.budgeted || c.renew(ctx)
}

// commit stores an outcome. The first result for a turn wins; a later one records only its cost.
func (c *claim) commit(o outcome) {
	before := c.leased
	c.leased = nil
	var heard time.Time
	t, err := c.update(c.storing, before, func(t *ledger.Txn, job *loop.Job) error {
		// Counted from each try, the waits of calls that were refused together would outbid each other.
		heard = cmp.Or(heard, t.Now)
		blamed := t.Gates.Blames(heard, c.caller, c.pass, o.failure)
		if !blamed {
			c.tellGates(t.Gates, heard, o)
		}
		if job.Found(c.lease); o.lost {
			job.Lose(c.lease, o.promptCost)
		}
		for _, ping := range o.pings {
			job.Waste(ping)
		}
		if o.result != nil && job.Awaits(c.turn) {
			o.result(job)
			t.PutTexts(o.texts)
			return nil
		}
		job.Waste(o.call)
		switch {
		case !job.HeldBy(c.lease.Token):
		case blamed:
			job.WaitAlone(t.Now, o.failure.Message, o.failure.After)
		default:
			c.setBack(t, job, o.failure)
		}
		return nil
	})
	if err != nil {
		if IsTransient(err) && o.result != nil {
			c.Log.Error("stopped before the store took a reply; the call will be made again", "job", c.id.String(), "error", err)
		}
		return
	}
	maps.Copy(c.texts, o.texts)
	c.handOn(t, c.id.N, c.texts)
	if shutsGate(o.failure) && t.Batch.HasChoice() {
		c.nudge(t.ID) // Its jobs for other models may now have room.
	}
	c.report(o, t.Job(c.id.N))
}

// setBack applies a call that gave no result. None of these costs an attempt.
//
//	the call was          the gate (see tellGates)    the job
//	cut off               is left alone               is requeued
//	refused: wait, stop   shuts                       is requeued
//	refused again, alone  is left alone               waits by itself (see commit)
//	not answered          counts towards an outage    backs off, unless it is an outage
//	answered badly        opens                       backs off
//	refused: fail         opens                       fails
func (c *claim) setBack(t *ledger.Txn, job *loop.Job, failure *model.Error) {
	switch {
	case failure == nil:
		job.Requeue(time.Time{})
	case failure.Class == model.Fail:
		job.Fail(failure.Message)
	case failure.Code == tasks.ReasonOutage, unanswered(failure) && t.Gates.Excuses(t.Now, c.caller):
		job.Excuse(t.Now)
	case failure.Class == model.Retry:
		job.Stumble(t.Now, failure.Message, failure.Answered)
	case failure.Code == tasks.ReasonRateLimit:
		job.Requeue(time.Time{})
		job.Refusals++
	default:
		job.Requeue(time.Time{})
	}
}

func (c *claim) tellGates(gates gate.Table, now time.Time, o outcome) {
	switch failure := o.failure; {
	case shutsGate(failure):
		gates.Refused(now, c.caller, c.pass, failure)
	case o.pause != nil:
		gates.Refused(now, c.caller, c.pass, o.pause)
	case unanswered(failure):
		gates.Unanswered(now, c.caller, c.pass, failure)
	case failure != nil || o.result != nil:
		gates.Answered(c.caller, c.pass)
	}
}

func shutsGate(failure *model.Error) bool {
	return failure != nil && (failure.Class == model.Wait || failure.Class == model.Stop)
}

func unanswered(failure *model.Error) bool {
	return failure != nil && failure.Class == model.Retry && !failure.Answered
}

// report logs and counts an outcome. It never logs a prompt or a reply.
func (c *claim) report(o outcome, job *loop.Job) {
	if o.call.Started.IsZero() {
		return
	}
	level, name, message := slog.LevelInfo, "ok", "stage done"
	var cause slog.Attr
	switch {
	case o.failure != nil:
		level, name, message = slog.LevelWarn, string(o.failure.Class), "call failed"
		cause = slog.String("error", o.failure.Message)
	case o.result == nil:
		name, message = "cut_off", "call cut off"
	}
	for _, ping := range o.pings {
		c.Observe(ping, "ping")
	}
	c.Observe(o.call, name)
	c.Log.LogAttrs(c.storing, level, message, slog.String("job", c.id.String()), slog.String("stage", string(c.turn.Stage)),
		slog.Int("attempt", c.turn.Attempt), slog.String("model", o.call.Model), slog.String("outcome", name),
		slog.Duration("took", o.call.Finished.Sub(o.call.Started).Round(time.Millisecond)),
		slog.String("state", string(job.State)), cause)
}
