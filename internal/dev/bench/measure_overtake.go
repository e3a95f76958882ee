package main

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redraft/redraft/tasks"
)

// overtake counts the calls that start between the submission of a small batch and its own call.
func overtake(ctx context.Context, b *bench, on backend) ([]row, error) {
	const slots, urgent = 8, "This one is urgent."
	var position atomic.Int64
	r, err := b.newRig(ctx, on, script{draftTime: 500 * time.Millisecond, onDraft: func(prompt string, callsBefore int) {
		if strings.Contains(prompt, urgent) {
			position.Store(int64(callsBefore))
		}
	}})
	if err != nil {
		return nil, err
	}
	defer r.close()
	if _, err := r.serve(ctx, slots, "worker"); err != nil {
		return nil, err
	}
	if _, err := r.client.Enqueue(ctx, batchOf(largeBatch, unreviewed)); err != nil {
		return nil, err
	}
	if err := until(ctx, "the large batch is under way", func() bool { return r.models.traffic().calls >= 3*slots }); err != nil {
		return nil, err
	}

	before := r.models.traffic().calls
	if _, err := r.client.Enqueue(ctx, tasks.Submission{Tasks: []tasks.Spec{{Task: urgent, Review: new(false)}}}); err != nil {
		return nil, err
	}
	if err := until(ctx, "the small batch starts", func() bool { return position.Load() > 0 }); err != nil {
		return nil, err
	}
	ahead := int(position.Load()) - before
	return []row{
		newRow("A one-task batch behind 100,000 jobs", "starts after %.1f rounds (%d calls went first; %d slots)",
			float64(ahead)/slots, ahead, slots).against("within five rounds", ahead <= 5*slots),
	}, nil
}
