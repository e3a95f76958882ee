package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// CanServe says why this process could not work on a batch, before anything is paid for.
func (c Config) CanServe(ctx context.Context, demand ledger.Demand) error {
	for _, use := range []struct {
		stage tasks.Stage
		what  string
	}{
		{tasks.StageGenerate, "the worker cannot draft"},
		{tasks.StageScreen, "the screener cannot screen"},
		{tasks.StageReview, "the reviewer cannot review"},
	} {
		for _, name := range demand.ModelsFor(use.stage) {
			if _, err := c.Models.Target(use.stage, name); err != nil {
				return fault.Invalidf("%s: %w", use.what, err)
			}
		}
	}
	if slices.Contains(demand.Lanes, ledger.LaneOf(tasks.StageCheck, "")) {
		if err := c.Checks.Probe(ctx); err != nil && ctx.Err() == nil {
			return fault.Invalidf("checks cannot run: %w", err)
		}
	}
	return nil
}

// stopFor turns a fault of this process's set-up into an error that waits for a person.
func stopFor(code tasks.ReasonCode, err error) *model.Error {
	if failure, ok := errors.AsType[*model.Error](err); ok {
		return failure
	}
	return model.Stopf(code, "%v", err)
}
