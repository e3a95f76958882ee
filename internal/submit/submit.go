// Package submit turns a submission into a stored batch: it validates the tasks, reads their files, and
// stores all of it or none. It holds one unit in memory at a time.
//
// [Store] and [Preview] take the same path, so a dry run refuses whatever a real one would.
package submit

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/reuse"
	"github.com/redraft/redraft/tasks"
)

// Store stores a batch and returns its id. If the submission repeats an earlier batch, by its key or as
// an unfinished twin, it returns that one as existing. A new batch is stored only if confirm agrees.
func Store(ctx context.Context, l *ledger.Ledger, s tasks.Submission, confirm func(ledger.Demand) error, r Reuse) (id string, existing bool, err error) {
	in, err := newInput(s)
	if err != nil {
		return "", false, err
	}
	staging, err := l.Stage(ctx, in.Plan)
	if err != nil {
		return "", false, err
	}
	defer func() {
		if err != nil || existing {
			_ = staging.Discard(context.WithoutCancel(ctx)) // Otherwise the sweeper will.
		}
	}()
	if err := staging.PutLabels(ctx, s.Labels); err != nil {
		return "", false, err
	}
	if err := in.stageWorkspace(ctx, staging); err != nil {
		return "", false, err
	}
	var matcher *reuse.Matcher
	if s.Reuse != "" || r.Hint != nil {
		matcher = reuse.NewMatcher(l, in.Plan, in.workspace.tree, r.Models)
	}
	batch, err := in.stage(ctx, staging, matcher)
	if err != nil {
		return "", false, err
	}
	// An unknown or unfinished batch to reuse stops only a new batch. One that exists has its copies.
	var unusable error
	if s.Reuse != "" {
		if unusable = matcher.CopyResults(ctx, s.Reuse, staging); unusable != nil && !errors.Is(unusable, fault.ErrInvalid) {
			return "", false, unusable
		}
	}
	// An interrupt must not leave the caller unsure whether there is a batch.
	id, existing, err = staging.Publish(context.WithoutCancel(ctx), batch, s.Continue, func() error {
		refusal := cmp.Or(unusable, confirm(batch.Demand))
		if refusal == nil && r.Hint != nil {
			hintAtLast(ctx, l, matcher, r.Hint)
			r.Hint = nil // A conflict brings Publish here again.
		}
		return cmp.Or(refusal, ctx.Err())
	})
	if err != nil {
		return "", false, err
	}
	return id, existing, nil
}

// Tasks yields the task of each job that a submission would make, in order and filled in. An error is the
// last thing yielded.
func Tasks(s tasks.Submission) iter.Seq2[tasks.Spec, error] {
	return func(yield func(tasks.Spec, error) bool) {
		in, err := newInput(s)
		if err != nil {
			yield(tasks.Spec{}, err)
			return
		}
		for u, err := range in.units() {
			if err != nil {
				yield(tasks.Spec{}, err)
				return
			}
			for _, task := range u.Tasks {
				if !yield(task, nil) {
					return
				}
			}
		}
	}
}
