package redraft

import (
	"context"
	"errors"
	"slices"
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
		presence, err := c.openBackend(ctx)
		if err != nil {
			return nil, nil, err
		}
		options.Presence, disconnect = presence.ledger, func() { _, _ = presence.queue.Close(), presence.store.Close() }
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
