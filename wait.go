package redraft

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redraft/redraft/internal/engine"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/tasks"
)

// WaitOptions are for [Client.Wait].
type WaitOptions struct {
	// Work has this process do the batch's work in local mode. In both modes it first retries every login, key or model
	// that had paused work. When ctx ends, calls in flight get the grace time to be stored, and if they finish the
	// batch, Wait returns it with no error.
	Work bool
	// Progress is called with the batch at once, and then a few times a second.
	Progress func(tasks.Batch)
}

// Wait returns the batch when it has finished or, given a job's id, when that job has ended. If
// nothing can move until a person acts, it returns the batch and [ErrNeedsPerson]. It sits out
// limits and outages, those of the store too. If the worker that it started stops by itself, as when
// a newer Redraft takes over the store, it returns the cause.
func (c *Client) Wait(ctx context.Context, id string, options WaitOptions) (tasks.Batch, error) {
	b, target, err := c.find(ctx, id)
	if err != nil {
		return tasks.Batch{}, err
	}
	if !options.Work {
		return b.poll(ctx, target, options.Progress)
	}
	working, workerStopped := context.WithCancelCause(ctx)
	defer workerStopped(nil)
	stop, err := b.workOn(ctx, target.Batch, workerStopped)
	if err != nil {
		return tasks.Batch{}, err
	}
	batch, err := b.poll(working, target, options.Progress)
	stop()
	if err == nil || errors.Is(err, ErrNeedsPerson) {
		_ = b.engine.ReportState(ctx, target.Batch) // This process may exit before the next periodic check for pauses.
	}
	if ctx.Err() == nil && errors.Is(err, context.Canceled) {
		return batch, context.Cause(working)
	}
	if ctx.Err() != nil && err != nil && c.local() {
		// The calls that were in flight may have been the last. Then there are results to hand over.
		if last, done, readErr := b.pollOnce(context.WithoutCancel(ctx), target); done && readErr == nil {
			return last, nil
		}
	}
	return batch, err
}

func (b *backend) poll(ctx context.Context, target ledger.JobID, progress func(tasks.Batch)) (tasks.Batch, error) {
	var latest tasks.Batch
	failing := false
	for pause := 5 * time.Millisecond; ; pause = min(pause*3/2, 200*time.Millisecond) {
		batch, done, err := b.pollOnce(ctx, target)
		switch {
		case batch.ID != "":
			latest, failing = batch, false
			if progress != nil {
				progress(batch)
			}
			if done {
				return batch, err
			}
		case ctx.Err() != nil:
		case latest.ID == "" || !engine.IsTransient(err):
			return latest, err
		case !failing:
			failing = true
			b.log.Warn("waiting for the store", "error", err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return latest, ctx.Err()
		}
	}
}

// pollOnce reads a batch, and says whether the wait for it, or for one of its jobs, is over.
func (b *backend) pollOnce(ctx context.Context, id ledger.JobID) (batch tasks.Batch, done bool, err error) {
	state, err := b.stateOf(ctx, id)
	if err == nil {
		batch, err = b.view.Batch(ctx, id.Batch)
	}
	if err == nil && batch.State == tasks.BatchPaused && !state.Ended() { // The job's end may be what paused the batch.
		state, err = b.stateOf(ctx, id)
	}
	switch {
	case err != nil:
		return tasks.Batch{}, false, err
	case state.Ended() || batch.State == tasks.BatchFinished:
		return batch, true, nil
	case state == tasks.Held:
		return batch, true, fault.NeedsPerson(fmt.Errorf("job %s waits for a person's approval", id))
	case batch.State == tasks.BatchPaused:
		return batch, true, fault.NeedsPerson(errors.New(string(batch.Reason)))
	}
	return batch, false, nil
}

// stateOf is empty for the id of a batch.
func (b *backend) stateOf(ctx context.Context, id ledger.JobID) (tasks.State, error) {
	if id.N == 0 {
		return "", nil
	}
	t, err := b.ledger.Read(ctx, id.Batch, ledger.Want{Jobs: []int{id.N}})
	if err != nil {
		return "", err
	}
	return t.State(id.N), nil
}
