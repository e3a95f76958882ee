package main

import (
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/prompt"
	"github.com/redraft/redraft/tasks"
)

// stages is the work of a job in a baseline.
type stages interface {
	generate(ctx context.Context, n int, setback *prompt.Rework) (string, error)
	review(ctx context.Context, n int, draft string) (tasks.Verdict, error)
}

// withCalls makes Redraft's own requests, through its own model client.
type withCalls struct{ worker, reviewer provider.Target }

func (r *rig) directCalls() (withCalls, error) {
	catalog := provider.New(provider.Config{Custom: provider.Endpoint{URL: r.models.URL}})
	r.atClose(catalog.Close)
	worker, workerErr := catalog.Resolve(workerModel)
	reviewer, reviewerErr := catalog.Resolve(reviewerModel)
	return withCalls{worker, reviewer}, errors.Join(workerErr, reviewerErr)
}

func (c withCalls) generate(ctx context.Context, n int, setback *prompt.Rework) (string, error) {
	reply, err := c.worker.Call(ctx, prompt.Generate(brief(n), setback))
	return reply.Text, err
}

func (c withCalls) review(ctx context.Context, n int, draft string) (tasks.Verdict, error) {
	reply, err := c.reviewer.Call(ctx, prompt.Review(brief(n), draft, false))
	if err != nil {
		return tasks.Verdict{}, err
	}
	return prompt.ParseVerdict(reply.Text)
}

func brief(n int) prompt.Brief { return prompt.Brief{Spec: tasks.Spec{Task: taskText(n)}} }

// withoutCalls gives drafts of the same size with no model at all.
type withoutCalls struct{}

func (withoutCalls) generate(_ context.Context, n int, _ *prompt.Rework) (string, error) {
	return draft(n), nil
}

func (withoutCalls) review(context.Context, int, string) (tasks.Verdict, error) {
	return tasks.Verdict{Approved: true}, nil
}

// inPool does jobs 0 to count-1 in order, slots at a time, and stops at the first error.
func inPool(ctx context.Context, slots, count int, job func(ctx context.Context, n int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range slots {
		group.Go(func() error {
			for n := int(taken.Add(1)); n <= count; n = int(taken.Add(1)) {
				if err := errors.Join(job(ctx, n-1), ctx.Err()); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
