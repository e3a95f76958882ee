package redraft

import (
	"cmp"
	"context"

	"github.com/redraft/redraft/internal/engine"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// continueBatch goes on with an unfinished batch of the same tasks, under what the submission may change.
func (b *backend) continueBatch(ctx context.Context, id string, s tasks.Submission) error {
	if err := b.ledger.Relabel(ctx, id, s.Name, s.Labels); err != nil {
		return err
	}
	return b.engine.Resume(ctx, id, engine.Limits{Budget: s.Budget, MaxWorkers: s.MaxWorkers, PastTrial: s.First == 0})
}

// warnOfIgnored names what a submission asked for that the earlier batch which it found does not have.
func (b *backend) warnOfIgnored(s tasks.Submission, earlier tasks.Batch) {
	warn := func(what string) {
		b.log.Warn("this is an earlier batch, which keeps its own "+what, "batch", earlier.ID)
	}
	if s.Name != "" && s.Name != earlier.Name {
		warn("name")
	}
	if !spec.HasLabels(earlier.Labels, s.Labels) {
		warn("labels")
	}
	if s.Priority != "" && cmp.Or(spec.StoredPriority(s.Priority), tasks.PriorityNormal) != earlier.Priority {
		warn("priority")
	}
}
