package engine

import (
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/stage"
	"github.com/redraft/redraft/tasks"
)

// rules leaves out of a spot check the jobs that must always be reviewed.
func (r *releaser) rules(n int, task tasks.Spec) loop.Rules {
	rules, batch := stage.Rules(task), &r.t.Batch
	rules.SpotCheck = batch.SpotCheck != nil && rules.Review && !rules.Approval && !task.Critical && batch.UnitOf(n) >= batch.Trial
	return rules
}

// inputs pins the outputs that a step receives.
func (r *releaser) inputs(unit []int, step int) []loop.Input {
	var inputs []loop.Input
	for _, earlier := range r.plan.Graph().Inputs(step) {
		job := r.t.Job(unit[earlier])
		inputs = append(inputs, loop.Input{Step: earlier, Draft: job.Best().Draft, Rejected: job.State == tasks.Rejected})
	}
	return inputs
}
