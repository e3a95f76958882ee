package ledger

import (
	"slices"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// Layers returns what the steps that job n waits for, directly or not, changed in the project. It needs the
// jobs of those steps.
func (t *Txn) Layers(plan *Plan, n int) []loop.Layer {
	if !t.ChangesFiles(plan) {
		return nil
	}
	var layers []loop.Layer
	step := (n - 1) % plan.Width()
	for _, earlier := range plan.Before(step) {
		job := t.Job(n - step + earlier)
		if best := job.Best(); best != nil && best.Changes.Key != "" && (job.State.Succeeded() || job.State == tasks.Rejected) {
			layers = append(layers, loop.Layer{Step: earlier, Changes: best.Changes})
		}
	}
	return layers
}

// ChangesFiles reports whether the batch's steps can leave changed files for later ones.
func (t *Txn) ChangesFiles(plan *Plan) bool {
	return plan.Workspace != nil || slices.Contains(t.Batch.Features, "output_files")
}
