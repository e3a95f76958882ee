package engine

import (
	"context"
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
	ledger    *ledger.Ledger
	t         *ledger.Txn
	plan      *ledger.Plan
	texts     loop.Texts
	window    ledger.Window
	taker     *reuse.Taker
	summaries *ledger.Summaries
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
	r := releaser{
		ledger: e.ledger, t: t, texts: texts, window: t.Window(fleet, gates),
		taker: reuse.NewTaker(e.ledger, t), summaries: t.Summaries(),
	}
	if r.window.Room <= 0 {
		return false, nil
	}
	if r.plan, err = e.ledger.Plan(ctx, t.ID); err != nil {
		return false, err
	}
	// Unblocked steps and deferred jobs go before new rows, so that rows finish in order.
	for _, fill := range []func(context.Context) (bool, error){r.resumeUnits, r.resumeDeferred, r.openUnits} {
		if more, err = fill(ctx); err != nil {
			return false, err
		} else if more {
			break
		}
	}
	r.summaries.Save()
	return more && r.window.Room > 0 || r.ended, nil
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
	if err == nil && len(woken) == 0 {
		woken, err = r.stranded(ctx, limit)
	}
	if err != nil {
		return false, err
	}
	more = len(woken) == limit
	for len(woken) > 0 && r.window.Room > 0 {
		some := woken[:min(r.window.Room+1, len(woken))]
		if err := r.releaseUnits(ctx, r.unitsOf(some)); err != nil {
			return false, err
		}
		// A job is still unread only if another release has settled it meanwhile.
		if err := r.t.Load(ctx, some); err != nil {
			return false, err
		}
		for _, n := range some {
			r.t.Settle(n)
		}
		woken = woken[len(some):]
	}
	return more || len(woken) > 0, nil
}

// stranded returns the first waiting jobs of a batch in which no job's end will wake them, as when Redis has
// evicted the list of woken ones. It reads their units whole, since the summaries depend on that list.
func (r *releaser) stranded(ctx context.Context, limit int) ([]int, error) {
	if counts := r.t.Counters; counts.In(tasks.Waiting) == 0 || counts.Active()+counts.In(tasks.Held) > 0 {
		return nil, nil
	}
	waiting, err := r.ledger.InState(ctx, r.t.ID, tasks.Waiting, 0, limit)
	if err != nil {
		return nil, err
	}
	return waiting, r.t.Load(ctx, r.t.Batch.Jobs(r.unitsOf(waiting)...))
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
		jobs := batch.Jobs(units...)
		if err := r.t.Load(ctx, jobs); err != nil {
			return false, err
		}
		if err := r.releaseUnits(ctx, units); err != nil {
			return false, err
		}
		for _, n := range jobs {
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
	if err := r.summaries.Load(ctx, units); err != nil {
		return err
	}
	loaded := slices.DeleteFunc(r.t.Batch.Jobs(units...), func(n int) bool { return !r.t.Loaded(n) })
	if err := r.taker.Load(ctx, loaded); err != nil {
		return err
	}
	inputs := make([]string, len(units))
	for i, unit := range units {
		inputs[i] = r.plan.InputKey(unit*r.t.Batch.Width + 1)
	}
	err := r.ledger.Fetch(ctx, r.t.ID, r.texts, inputs...)
	if IsTransient(err) {
		return err
	}
	for i, unit := range units {
		if err != nil { // An input is missing. Only its own jobs fail for that.
			if err := r.ledger.Fetch(ctx, r.t.ID, r.texts, inputs[i]); IsTransient(err) {
				return err
			}
		}
		if err := r.releaseSteps(ctx, r.t.Batch.Jobs(unit)); err != nil {
			return err
		}
	}
	return nil
}
