package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/pipeline"
)

// releaseSteps takes the numbers of one unit's jobs. It skips those that cannot run, and releases those that
// can while there is room. The first that finds no room is woken, which brings the batch back to the unit.
func (r *releaser) releaseSteps(ctx context.Context, unit []int) error {
	// A step that ends at once or is deferred takes no room, so more than the room may have to be read.
	for limit := r.window.Room + 1; ; limit *= 2 {
		start, skips, err := r.nextSteps(ctx, unit, limit)
		if err != nil {
			return err
		}
		for _, skip := range skips {
			cause := r.t.Job(unit[skip.Cause])
			r.t.Job(unit[skip.Step]).Skip(fmt.Sprintf("it depends on step %d, which ended %s", skip.Cause+1, cause.State))
			r.ended = true
		}
		for _, step := range start {
			if hadRoom, err := r.releaseStep(ctx, unit, step); err != nil {
				return err
			} else if !hadRoom {
				r.t.Wake(unit[step])
				return nil
			}
		}
		if len(start) < limit {
			return nil
		}
	}
}

// nextSteps returns up to limit steps to start and all to skip, and reads the jobs that it takes to do that.
// One of those may have been cancelled or damaged, so it asks the graph again until it has read them all.
func (r *releaser) nextSteps(ctx context.Context, unit []int, limit int) (start []int, skips []pipeline.Skip, err error) {
	for {
		start, skips = r.plan.Graph().Next(r.summaries.States(r.t.Batch.UnitOf(unit[0])))
		start = start[:min(limit, len(start))]
		var unread []int
		for _, step := range r.stepsInvolved(start, skips) {
			if !r.t.Loaded(unit[step]) {
				unread = append(unread, unit[step])
			}
		}
		if len(unread) == 0 {
			return start, skips, nil
		}
		if err := r.t.Load(ctx, unread); err != nil {
			return nil, nil, err
		}
		if err := r.taker.Load(ctx, unread); err != nil {
			return nil, nil, err
		}
	}
}

// stepsInvolved returns the steps that start or are skipped, and those whose output, files or end they take.
func (r *releaser) stepsInvolved(start []int, skips []pipeline.Skip) []int {
	builtOn := r.plan.Graph().Inputs
	if r.t.ChangesFiles(r.plan) {
		builtOn = r.plan.Before
	}
	steps := slices.Clone(start)
	for _, step := range start {
		steps = append(steps, builtOn(step)...)
	}
	for _, skip := range skips {
		steps = append(steps, skip.Step, skip.Cause)
	}
	slices.Sort(steps)
	return slices.Compact(steps)
}

// releaseStep queues, ends or defers a step that may start, unless the window has no room for it.
func (r *releaser) releaseStep(ctx context.Context, unit []int, step int) (hadRoom bool, err error) {
	if r.window.Room == 0 {
		return false, nil
	}
	n := unit[step]
	template, err := r.plan.Template(n, r.texts)
	if err != nil {
		r.t.Job(n).Fail(err.Error())
		r.ended = true
		return true, nil
	}
	inputs := r.inputs(unit, step)
	if err := r.taker.TakeOver(ctx, n, inputs); err != nil {
		return false, err
	}
	job := *r.t.Job(n)
	job.Lay(r.t.Layers(r.plan, n))
	job.Release(r.rules(n, template), inputs)
	if job.AwaitsCoin() {
		coin, tossed := r.window.Toss(n)
		if !tossed {
			return false, nil
		}
		job.Toss(coin)
	}
	switch route := ledger.RouteOf(&job); {
	case !job.Active():
		r.ended = true
	case r.window.Defers(route):
		r.t.Defer(&r.window, route, n)
		return true, nil
	default:
		r.window.Admit(route)
	}
	*r.t.Job(n) = job
	return true, nil
}
