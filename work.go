package redraft

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/redraft/redraft/internal/engine"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/tasks"
)

// Work serves the given stages of every batch, or all stages if none is given. Whoever drafts also screens.
// When ctx ends it starts nothing new, gives calls in flight the grace time to be stored, and returns nil.
//
// It refuses to start without a model for a stage that needs one. A broken sandbox is only a warning
// here, since most tasks have no check; jobs that have one wait until it is mended.
func (c *Client) Work(ctx context.Context, stages ...tasks.Stage) error {
	if len(stages) == 0 {
		stages = tasks.Stages()
	}
	worker, stop, err := c.startWorker(ctx, stages)
	if err != nil {
		if errors.Is(err, ctx.Err()) {
			return nil // It was stopped while it started.
		}
		return err
	}
	defer stop()
	defer c.startExpiry(ctx)()
	c.config.Logger.Info("serving", "stages", stages)
	if slices.Contains(stages, tasks.StageCheck) {
		if err := c.parts.Checks.Probe(ctx); err != nil && ctx.Err() == nil {
			c.config.Logger.Warn("checks cannot run here, so jobs that have one will wait", "error", err)
		}
	}
	for {
		c.parts.Checks.TrimCache()
		select {
		case <-time.After(time.Hour):
		case <-ctx.Done():
			c.config.Logger.Info("stopping; calls in flight may finish", "grace", c.config.Grace.String())
			return nil
		case <-worker.Serving().Done():
			return context.Cause(worker.Serving())
		}
	}
}

func (c *Client) startWorker(ctx context.Context, stages []tasks.Stage) (_ *engine.Worker, stop func(), err error) {
	var demand ledger.Demand
	for _, stage := range stages {
		switch stage {
		case tasks.StageGenerate:
			demand.Models = []string{""}
		case tasks.StageReview:
			demand.Lanes = []ledger.Lane{ledger.LaneOf(stage, "")}
		case tasks.StageCheck, tasks.StageScreen:
		default:
			return nil, nil, fault.Invalidf("there is no stage %q; the stages are generate, check, screen and review", stage)
		}
	}
	if slices.Contains(stages, tasks.StageGenerate) && !slices.Contains(stages, tasks.StageScreen) {
		stages = append(slices.Clone(stages), tasks.StageScreen)
	}
	if err := c.parts.CanServe(ctx, demand); err != nil {
		return nil, nil, err
	}
	b, err := c.connect(ctx)
	if err != nil {
		return nil, nil, err
	}
	b.warnOfRisks(ctx)
	b.startWebhooks(ctx)
	options, disconnect := engine.StartOptions{Stages: stages}, func() {}
	if !c.local() {
		spare, err := c.openBackend(ctx)
		if err != nil {
			return nil, nil, err
		}
		options.Presence, disconnect = spare.ledger, func() { _, _ = spare.queue.Close(), spare.store.Close() }
	}
	worker, err := b.engine.Start(ctx, options)
	if err != nil {
		disconnect()
		return nil, nil, err
	}
	return worker, func() {
		worker.Stop()
		disconnect()
	}, nil
}

// tryChecks takes back a new local batch whose check cannot pass on this host, before anything is paid for.
func (c *Client) tryChecks(ctx context.Context, batch tasks.Batch) (tasks.Batch, error) {
	if !c.local() || batch.Existing || batch.State != tasks.BatchRunning {
		return batch, nil
	}
	b, err := c.connect(ctx)
	if err != nil {
		return batch, err
	}
	err = b.engine.TryChecks(ctx, batch.ID, batch.Total)
	if errors.Is(err, fault.ErrInvalid) && c.Cancel(ctx, batch.ID) == nil && c.Delete(ctx, batch.ID) == nil {
		return tasks.Batch{}, err
	}
	return batch, err
}

// An ownWorker does the work of the batches that a local client waits for. They share its slots, and
// it runs while there are any.
type ownWorker struct {
	mu     sync.Mutex
	worker *engine.Worker
	users  int
}

// workOn makes sure that a batch is worked on until stop is called. If the worker stops by itself
// before that, stopped is told why.
func (b *backend) workOn(ctx context.Context, batch string, stopped func(cause error)) (stop func(), err error) {
	t, err := b.ledger.Read(ctx, batch, ledger.Want{Counters: true})
	if err == nil {
		err = b.engine.ReopenGates(ctx)
	}
	if err == nil && b.ledger.Local() {
		b.startWebhooks(ctx)
	}
	if err != nil || !b.ledger.Local() || t.Counters.Finished(&t.Batch) {
		return func() {}, err
	}
	if err := b.parts.CanServe(ctx, t.Batch.Demand); err != nil {
		return nil, err
	}
	b.parts.Checks.TrimCache()
	worker, err := b.own.join(ctx, b.engine)
	if err != nil {
		return nil, err
	}
	drop, err := worker.Adopt(ctx, batch)
	unwatch := context.AfterFunc(worker.Serving(), func() { stopped(context.Cause(worker.Serving())) })
	stop = func() {
		unwatch()
		drop()
		b.own.leave()
	}
	if err != nil {
		stop()
	}
	return stop, err
}

func (o *ownWorker) join(ctx context.Context, e *engine.Engine) (_ *engine.Worker, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.users == 0 {
		if o.worker, err = e.Start(ctx, engine.StartOptions{Stages: tasks.Stages(), OwnOnly: true}); err != nil {
			return nil, err
		}
	}
	o.users++
	return o.worker, nil
}

func (o *ownWorker) leave() {
	o.mu.Lock()
	o.users--
	last, worker := o.users == 0, o.worker
	o.mu.Unlock()
	if last {
		worker.Stop()
	}
}
