package engine

import (
	"slices"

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

// layers pins what the steps that a step waits for, directly or not, changed in the project.
func (r *releaser) layers(unit []int, step int) []loop.Layer {
	if r.plan.Workspace == nil && !slices.Contains(r.t.Batch.Features, "output_files") {
		return nil
	}
	var layers []loop.Layer
	for _, earlier := range r.plan.Before(step) {
		job := r.t.Job(unit[earlier])
		if best := job.Best(); best != nil && best.Changes.Key != "" && (job.State.Succeeded() || job.State == tasks.Rejected) {
			layers = append(layers, loop.Layer{Step: earlier, Changes: best.Changes})
		}
	}
	return layers
}
