package engine

import (
	"cmp"
	"log/slog"
	"maps"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// commit stores an outcome. The first result for a position wins; a later one records only its cost.
func (c *claim) commit(o outcome) {
	var heard time.Time
	t, err := c.update(c.worker.storing, c.leased, func(t *ledger.Txn, job *loop.Job) error {
		// Counted from each try, the waits of calls that were refused together would outbid each other.
		heard = cmp.Or(heard, t.Now)
		blamed := t.Gates.Blames(heard, c.caller, o.pass, o.failure)
		if !blamed {
			c.updateGates(t.Gates, heard, o)
		}
		if job.UnmarkLost(c.lease); o.lost {
			job.MarkLost(c.lease, o.guess)
		}
		for _, ping := range o.pings {
			job.RecordCost(ping)
		}
		if o.result != nil && job.Awaits(c.position) {
			o.result.Change(job)
			t.PutTexts(o.result.Texts)
			return nil
		}
		job.RecordCost(o.call)
		switch {
		case !job.LeasedTo(c.lease.Token):
		case blamed:
			job.WaitAlone(t.Now, o.failure.Message, o.failure.After)
		default:
			c.handleFailure(t, job, o.failure)
		}
		return nil
	})
	if err != nil {
		if IsTransient(err) && o.result != nil {
			c.engine.log.Error("stopped before the store took a reply; the call will be made again", "job", c.id.String(), "error", err)
		}
		return
	}
	if o.result != nil {
		maps.Copy(c.texts, o.result.Texts)
	}
	c.worker.followUp(t, c.id.N, c.texts)
	if shutsGate(o.failure) && t.Batch.HasChoice() {
		c.worker.advanceSoon(t.ID) // Its jobs for other models may now have room.
	}
	c.report(o, t.Job(c.id.N))
}

// handleFailure applies a call that gave no result. None of these costs an attempt.
//
//	the call was          the gate (see updateGates)  the job
//	cut off               is left alone               is requeued
//	refused: wait, stop   shuts                       is requeued
//	refused again, alone  is left alone               waits by itself (see commit)
//	not answered          counts towards an outage    backs off, unless it is an outage
//	answered badly        opens                       backs off
//	refused: fail         opens                       fails
func (c *claim) handleFailure(t *ledger.Txn, job *loop.Job, failure *model.Error) {
	switch {
	case failure == nil:
		job.Requeue(time.Time{})
	case failure.Class == model.Fail:
		job.Fail(failure.Message)
	case failure.Code == tasks.ReasonOutage, unanswered(failure) && t.Gates.IsOutage(t.Now, c.caller):
		job.RequeueAfterOutage(t.Now)
	case failure.Class == model.Retry:
		job.BackOff(t.Now, failure.Message, failure.Answered)
	case failure.Code == tasks.ReasonRateLimit:
		job.Requeue(time.Time{})
		job.Refusals = max(job.Refusals, 1)
	default:
		job.Requeue(time.Time{})
	}
}

func (c *claim) updateGates(gates gate.Table, now time.Time, o outcome) {
	switch failure := o.failure; {
	case shutsGate(failure):
		gates.Refused(now, c.caller, o.pass, failure)
	case o.pause != nil:
		gates.Refused(now, c.caller, o.pass, o.pause)
	case unanswered(failure):
		gates.Unanswered(now, c.caller, o.pass, failure)
	case failure != nil || o.result != nil:
		gates.Answered(c.caller, o.pass)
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
		c.engine.observe(ping, "ping")
	}
	c.engine.observe(o.call, name)
	c.engine.log.LogAttrs(c.worker.storing, level, message, slog.String("job", c.id.String()), slog.String("stage", string(c.position.Stage)),
		slog.Int("attempt", c.position.Attempt), slog.String("model", o.call.Model), slog.String("outcome", name),
		slog.Duration("took", o.call.Finished.Sub(o.call.Started).Round(time.Millisecond)),
		slog.String("state", string(job.State)), cause)
}
