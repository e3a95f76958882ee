package dashboard

import (
	"context"
	"iter"
	"slices"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

// deskBatches returns the batch that an id names or, with no id, the unfinished ones, oldest first.
func (d dashboard) deskBatches(ctx context.Context, id string) (batches []tasks.Batch, _ error) {
	if id != "" {
		batch, err := d.client.Batch(ctx, id)
		return []tasks.Batch{batch}, err
	}
	for batch, err := range d.client.List(ctx, redraft.ListOptions{Unfinished: true}) {
		if err != nil {
			return nil, err
		}
		batches = append(batches, batch)
	}
	slices.Reverse(batches)
	return batches, nil
}

// heldJobs yields the held jobs of some batches in order. In the first batch it starts after a job's number.
func (d dashboard) heldJobs(ctx context.Context, batches []tasks.Batch, after int) iter.Seq2[tasks.Job, error] {
	return func(yield func(tasks.Job, error) bool) {
		for i, batch := range batches {
			filter := redraft.Filter{State: tasks.Held}
			if i == 0 {
				filter.After = after
			}
			if batch.Counts[tasks.Held] == 0 {
				continue
			}
			for job, err := range d.client.Results(ctx, batch.ID, filter) {
				if !yield(job, err) {
					return
				}
			}
		}
	}
}

// nextHeld returns the first held job after the previous one, or the zero job if none is held. From the end it goes
// round to the start, so a job that was skipped or is held again comes up once more.
func (d dashboard) nextHeld(ctx context.Context, batches []tasks.Batch, previous *tasks.Job) (tasks.Job, error) {
	if previous != nil {
		its, err := d.client.Batch(ctx, previous.ID)
		if err != nil {
			return tasks.Job{}, err
		}
		later := slices.DeleteFunc(slices.Clone(batches), func(b tasks.Batch) bool { return b.CreatedAt.Before(its.CreatedAt) })
		after := 0
		if i := slices.IndexFunc(later, func(b tasks.Batch) bool { return b.ID == its.ID }); i >= 0 {
			later, after = later[i:], present.JobNumber(previous.ID)
		}
		for job, err := range d.heldJobs(ctx, later, after) {
			return job, err
		}
	}
	for job, err := range d.heldJobs(ctx, batches, 0) {
		return job, err
	}
	return tasks.Job{}, nil
}
