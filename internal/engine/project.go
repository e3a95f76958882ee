package engine

import (
	"context"

	"github.com/redraft/redraft/internal/check"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/stage"
	"github.com/redraft/redraft/internal/tree"
)

// loadProject returns the files that a job starts from, or nil for a job that has nothing to do with any.
func (x *execution) loadProject(ctx context.Context, plan *ledger.Plan, input stage.Input) (*stage.Project, error) {
	if plan.Workspace == nil && len(input.Task.OutputFiles) == 0 && len(x.job.Layers) == 0 {
		return nil, nil
	}
	var workspace *tree.Tree
	blobs := x.ledger.Blobs(x.id.Batch)
	if plan.Workspace != nil {
		id := plan.Workspace.Tree
		if x.job.Rebase != nil {
			id = x.job.Rebase.Tree
		}
		var err error
		if workspace, err = x.ledger.Tree(ctx, x.id.Batch, id); err != nil {
			return nil, err
		}
		x.workspace = &check.Project{Tree: workspace, Blobs: blobs, Dir: plan.Workspace.Dir}
	}
	return stage.NewProject(input, workspace, func(entries []tree.Entry) (map[string]string, error) { return blobs.Read(ctx, entries) })
}
