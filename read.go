package redraft

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/view"
	"github.com/redraft/redraft/tasks"
)

// Job returns a job with every attempt.
func (c *Client) Job(ctx context.Context, id string) (tasks.Job, error) {
	b, job, err := c.findJob(ctx, id)
	if err != nil {
		return tasks.Job{}, err
	}
	return b.view.Job(ctx, job)
}

// Batch returns a batch's counts, its cost and what it waits for. A job's id names its batch. It
// takes the same time for a million jobs as for one.
func (c *Client) Batch(ctx context.Context, id string) (tasks.Batch, error) {
	b, found, err := c.find(ctx, id)
	if err != nil {
		return tasks.Batch{}, err
	}
	return b.view.Batch(ctx, found.Batch)
}

// A Filter chooses among a batch's jobs. The zero Filter chooses all.
type Filter struct {
	State tasks.State
	// After skips the jobs up to this number, for paging.
	After int
	// Unreviewed keeps only the results that a spot check left out.
	Unreviewed bool
}

// Results yields a batch's jobs in input order, as they stand, in flat memory. Given a job's id it
// yields that job. An error is the last thing yielded.
func (c *Client) Results(ctx context.Context, id string, filter Filter) iter.Seq2[tasks.Job, error] {
	return func(yield func(tasks.Job, error) bool) {
		switch b, found, err := c.find(ctx, id); {
		case err != nil:
			yield(tasks.Job{}, err)
		case filter.State != "" && !slices.Contains(tasks.States(), filter.State):
			yield(tasks.Job{}, fault.Invalidf("there is no state %.40q; the states are %v", filter.State, tasks.States()))
		case found.N > 0:
			if job, err := b.view.Job(ctx, found); err != nil || view.Filter(filter).Keeps(job.State, job.Unreviewed) {
				yield(job, err)
			}
		default:
			b.view.Jobs(ctx, found.Batch, view.Filter(filter))(yield)
		}
	}
}

// ListOptions are for [Client.List].
type ListOptions struct {
	// After is the id of a batch, for paging: only older ones are listed.
	After string
	// Unfinished leaves out the batches that have finished, without reading them.
	Unfinished bool
	// Labels keeps only the batches that have all of these, as in &tasks.Labels{"team": "shop"}. It is a pointer so that
	// ListOptions can be compared with ==.
	Labels *tasks.Labels
}

// List yields the batches, newest first. One whose record is damaged is paused, with the damage as
// its reason. An error is the last thing yielded.
func (c *Client) List(ctx context.Context, options ListOptions) iter.Seq2[tasks.Batch, error] {
	return func(yield func(tasks.Batch, error) bool) {
		b, err := c.connect(ctx)
		if err != nil {
			yield(tasks.Batch{}, err)
			return
		}
		ids := b.ledger.Batches(ctx, options.After)
		if options.Unfinished {
			ids = b.ledger.UnfinishedBatches(ctx, options.After)
		}
		if wanted := options.Labels; wanted != nil && len(*wanted) > 0 {
			ids = b.ledger.Labelled(ctx, ids, *wanted)
		}
		for id, err := range ids {
			var batch tasks.Batch
			if err == nil {
				if batch, err = b.view.Batch(ctx, id); errors.Is(err, ErrNotFound) {
					continue // It was deleted just now.
				} else if errors.Is(err, ledger.ErrDamaged) {
					batch, err = view.DamagedBatch(id, err), nil
				}
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}
