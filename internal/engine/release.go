package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/reuse"
	"github.com/redraft/redraft/tasks"
)

// A releaser fills the room in one batch's window. Only a releaser adds to the window, and each one
// touches the batch, so two at once cannot overfill it.
type releaser struct {
	ledger *ledger.Ledger
	t      *ledger.Txn
	plan   *ledger.Plan
	texts  loop.Texts
	window ledger.Window
	taker  *reuse.Taker
	// ended notes that a job was skipped or passed straight through, which may finish the batch.
	ended bool
}

// release reports whether another round may do more.
func (e *Engine) release(ctx context.Context, t *ledger.Txn, texts loop.Texts) (more bool, err error) {
	fleet, err := e.fleetFor(ctx, t)
	var gates gate.Table
	if err == nil && t.Batch.HasChoice() {
		gates, _, err = e.ledger.Gates(ctx)
	}
	if err != nil {
		return false, err
	}
	r := releaser{ledger: e.ledger, t: t, texts: texts, window: t.Window(fleet, gates), taker: reuse.NewTaker(e.ledger, t)}
	if r.window.Room <= 0 {
		return false, nil
	}
	if r.plan, err = e.ledger.Plan(ctx, t.ID); err != nil {
		return false, err
	}
	// Unblocked steps and deferred jobs go before new rows, so that rows finish in order.
	for _, fill := range []func(context.Context) (bool, error){r.resumeUnits, r.resumeDeferred, r.openUnits} {
		if more, err = fill(ctx); more || err != nil {
			break
		}
	}
	return more && r.window.Room > 0 || r.ended, err
}

// fleetFor returns the processes that may take a batch's jobs, as of a moment ago.
func (e *Engine) fleetFor(ctx context.Context, t *ledger.Txn) (ledger.Fleet, error) {
	fleet, err := e.fleet.get(time.Second/2, func() (ledger.Fleet, error) { return e.ledger.Fleet(ctx, t.Now) })
	return fleet.For(t.ID).Supporting(t.Batch.Features), err
}

// unitsThatFit is the most units that one commit takes.
func (r *releaser) unitsThatFit() int {
	return max(min(jobsPerCommit/r.t.Batch.Width, bytesPerCommit/(r.t.Batch.LargestInput+1)), 1)
}

// unitsPerCommit is how many units are worth looking at. A job that takes over a result ends at once, and
// so needs no room.
func (r *releaser) unitsPerCommit() int {
	if r.t.Batch.Reuse != "" && r.window.Room > 0 {
		return r.unitsThatFit()
	}
	return min(r.window.Room, r.unitsThatFit())
}

// resumeUnits looks at the units in which a step has ended or a job waits anew.
func (r *releaser) resumeUnits(ctx context.Context) (more bool, err error) {
	if r.t.Counters.In(tasks.Waiting) == 0 && r.t.Batch.Width == 1 {
		return false, nil
	}
	limit := r.unitsPerCommit() + 1
	woken, err := r.ledger.Woken(ctx, r.t.ID, limit)
	if err != nil {
		return false, err
	}
	more = len(woken) == limit
	for len(woken) > 0 && r.window.Room > 0 {
		some := woken[:min(r.window.Room+1, len(woken))]
		if err := r.releaseUnits(ctx, r.unitsOf(some)); err != nil {
			return false, err
		}
		for _, n := range some {
			r.t.Settle(n)
		}
		woken = woken[len(some):]
	}
	return more || len(woken) > 0, nil
}

// resumeDeferred looks at the jobs that were passed over for a model that can be called again.
func (r *releaser) resumeDeferred(ctx context.Context) (more bool, err error) {
	limit := min(r.window.Room, r.unitsThatFit())
	if limit == 0 {
		return false, nil
	}
	deferred, err := r.t.Deferred(ctx, &r.window, limit)
	if err != nil {
		return false, err
	}
	for _, n := range deferred {
		r.t.Undefer(n)
	}
	return len(deferred) == limit, r.releaseUnits(ctx, r.unitsOf(deferred))
}

// unitsOf takes jobs in order.
func (r *releaser) unitsOf(jobs []int) []int {
	units := make([]int, len(jobs))
	for i, n := range jobs {
		units[i] = r.t.Batch.UnitOf(n)
	}
	return slices.Compact(units)
}

// openUnits gives records to the next units in input order.
func (r *releaser) openUnits(ctx context.Context) (more bool, err error) {
	batch := &r.t.Batch
	for end := min(batch.Opened+r.unitsPerCommit(), batch.Openable()); batch.Opened < end && r.window.Room > 0; {
		units := make([]int, min(r.window.Room, end-batch.Opened))
		for i := range units {
			units[i] = batch.Opened + i
		}
		if err := r.releaseUnits(ctx, units); err != nil {
			return false, err
		}
		for _, n := range batch.Jobs(units...) {
			r.t.Keep(n)
		}
		batch.Opened += len(units)
	}
	return batch.Opened < batch.Openable(), nil
}

func (r *releaser) releaseUnits(ctx context.Context, units []int) error {
	if len(units) == 0 {
		return nil
	}
	r.t.Touch()
	jobs := r.t.Batch.Jobs(units...)
	if err := r.t.Load(ctx, jobs); err != nil {
		return err
	}
	if err := r.taker.Load(ctx, jobs); err != nil {
		return err
	}
	var inputs []string
	for unit := range slices.Chunk(jobs, r.t.Batch.Width) {
		inputs = append(inputs, r.plan.InputKey(unit[0]))
	}
	err := r.ledger.Fetch(ctx, r.t.ID, r.texts, inputs...)
	if IsTransient(err) {
		return err
	}
	for unit := range slices.Chunk(jobs, r.t.Batch.Width) {
		if err != nil { // An input is missing. Only its own jobs fail for that.
			if err := r.ledger.Fetch(ctx, r.t.ID, r.texts, r.plan.InputKey(unit[0])); IsTransient(err) {
				return err
			}
		}
		if err := r.releaseSteps(ctx, unit); err != nil {
			return err
		}
	}
	return nil
}

// releaseSteps takes the numbers of one unit's jobs.
func (r *releaser) releaseSteps(ctx context.Context, unit []int) error {
	states := make([]tasks.State, len(unit))
	for step, n := range unit {
		states[step] = r.t.Job(n).State
	}
	start, skips := r.plan.Graph().Next(states)
	for _, skip := range skips {
		cause := r.t.Job(unit[skip.Cause])
		r.t.Job(unit[skip.Step]).Skip(fmt.Sprintf("it depends on step %d, which ended %s", skip.Cause+1, cause.State))
		r.ended = true
	}
	for _, step := range start {
		n := unit[step]
		if r.window.Room == 0 {
			r.t.Wake(n)
			break
		}
		template, err := r.plan.Template(n, r.texts)
		if err != nil {
			r.t.Job(n).Fail(err.Error())
			r.ended = true
			continue
		}
		inputs := r.inputs(unit, step)
		if err := r.taker.TakeOver(ctx, n, inputs); err != nil {
			return err
		}
		job := *r.t.Job(n)
		job.Lay(r.t.Layers(r.plan, n))
		job.Release(r.rules(n, template), inputs)
		if job.AwaitsCoin() {
			coin, tossed := r.window.Toss(n)
			if !tossed {
				r.t.Wake(n)
				break
			}
			job.Toss(coin)
		}
		switch route := ledger.RouteOf(&job); {
		case !job.Active():
			r.ended = true
		case r.window.Defers(route):
			r.t.Defer(&r.window, route, n)
			continue
		default:
			r.window.Admit(route)
		}
		*r.t.Job(n) = job
	}
	return nil
}
