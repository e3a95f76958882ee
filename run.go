package redraft

import (
	"context"
	"errors"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/tasks"
)

// Run takes one task through drafting, its check and review, and returns the job when it has ended.
// A job that was rejected or failed is no error: see its State.
//
// In local mode this process does the work, and on Redis the fleet does. The job is also returned
// beside [ErrNeedsPerson] or the error of ctx, so that its id is at hand for [Client.Resume].
func (c *Client) Run(ctx context.Context, task tasks.Spec) (tasks.Job, error) {
	jobs, err := c.collect(ctx, tasks.Submission{Tasks: []tasks.Spec{task}})
	if len(jobs) == 0 {
		return tasks.Job{}, err
	}
	return jobs[0], err
}

// Generate is [Client.Run] with the worker alone.
func (c *Client) Generate(ctx context.Context, task tasks.Spec) (tasks.Job, error) {
	task.Review = new(false)
	return c.Run(ctx, task)
}

// RunParallel is [Client.Run] for independent tasks, at most maxWorkers at once, or as many as keep
// every slot busy if that is zero. The jobs are in input order, and one's failure touches no other.
func (c *Client) RunParallel(ctx context.Context, specs []tasks.Spec, maxWorkers int) ([]tasks.Job, error) {
	return c.collect(ctx, tasks.Submission{Tasks: specs, MaxWorkers: maxWorkers})
}

// Pipeline is [Client.Run] for steps that wait for each other.
func (c *Client) Pipeline(ctx context.Context, steps []tasks.Spec) ([]tasks.Job, error) {
	return c.collect(ctx, tasks.Submission{Steps: steps})
}

func (c *Client) collect(ctx context.Context, submission tasks.Submission) ([]tasks.Job, error) {
	batch, runErr := c.RunBatch(ctx, submission, RunOptions{})
	if batch.ID == "" {
		return nil, runErr
	}
	var jobs []tasks.Job
	for job, err := range c.Results(context.WithoutCancel(ctx), batch.ID, Filter{}) {
		if err != nil {
			return nil, errors.Join(runErr, err)
		}
		jobs = append(jobs, job)
	}
	return jobs, runErr
}

// RunOptions are for [Client.RunBatch].
type RunOptions struct {
	// Confirm is called before a new batch is stored, and may refuse it with an error. It is not
	// called when the submission turns out to be an earlier batch.
	Confirm func() error
	// TryingCheck is called before a check is tried on the untouched workspace, which a local run does
	// before it pays for a draft. A first build can take minutes.
	TryingCheck func(command string)
	// Progress is as in [WaitOptions].
	Progress func(tasks.Batch)
}

// RunBatch is [Client.Run] for any submission. It returns the batch, whose jobs [Client.Results]
// streams. In local mode it refuses a batch that this process could not work on.
func (c *Client) RunBatch(ctx context.Context, submission tasks.Submission, options RunOptions) (tasks.Batch, error) {
	accepted, err := c.submit(ctx, submission, func(demand ledger.Demand) error {
		if c.local() {
			if err := c.parts.CanServe(ctx, demand); err != nil {
				return err
			}
		}
		if options.Confirm == nil {
			return nil
		}
		return fault.Invalid(options.Confirm())
	})
	if err != nil {
		return accepted, err
	}
	if accepted, err = c.tryChecks(ctx, accepted, options.TryingCheck); err != nil {
		return accepted, err
	}
	batch, err := c.Wait(ctx, accepted.ID, WaitOptions{Work: true, Progress: func(batch tasks.Batch) {
		batch.Existing = accepted.Existing
		if options.Progress != nil {
			options.Progress(batch)
		}
	}})
	if batch.ID == "" {
		return accepted, err
	}
	batch.Existing = accepted.Existing
	return batch, err
}

// tryChecks deletes a new local batch whose check cannot pass on this host, before anything is paid for.
func (c *Client) tryChecks(ctx context.Context, batch tasks.Batch, trying func(command string)) (tasks.Batch, error) {
	if !c.local() || batch.Existing || batch.State != tasks.BatchRunning {
		return batch, nil
	}
	b, err := c.connect(ctx)
	if err != nil {
		return batch, err
	}
	if trying == nil {
		trying = func(string) {}
	}
	err = b.engine.TryChecks(ctx, batch.ID, batch.Total, trying)
	if errors.Is(err, fault.ErrInvalid) && c.Cancel(ctx, batch.ID) == nil && c.Delete(ctx, batch.ID) == nil {
		return tasks.Batch{}, err
	}
	return batch, err
}
