package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/tasks"
)

// Role returns the settings of a stage that calls a model.
func (c Config) Role(stage tasks.Stage) Role {
	if stage == tasks.StageReview {
		return c.Reviewer
	}
	return c.Worker
}

// Target resolves the model that a task names for a stage, or the process's own for no name.
func (c Config) Target(stage tasks.Stage, name string) (target provider.Target, err error) {
	if name = cmp.Or(name, c.Role(stage).Model); name == "" {
		if name, err = c.Models.DefaultWorker(); err != nil {
			return target, err
		}
	}
	return c.Models.Resolve(name)
}

// CanServe says why this process could not work on a batch, before anything is paid for.
func (c Config) CanServe(ctx context.Context, needs ledger.Needs) error {
	for _, name := range needs.Models {
		if _, err := c.Target(tasks.StageGenerate, name); err != nil {
			return fault.Invalidf("the worker cannot draft: %w", err)
		}
	}
	if slices.Contains(needs.Lanes, ledger.LaneOf(tasks.StageReview, "")) {
		if _, err := c.Target(tasks.StageReview, ""); err != nil {
			return fault.Invalidf("the reviewer cannot review: %w", err)
		}
	}
	if slices.Contains(needs.Lanes, ledger.LaneOf(tasks.StageCheck, "")) {
		if err := c.Checks.Probe(ctx); err != nil && ctx.Err() == nil {
			return fault.Invalidf("checks cannot run: %w", err)
		}
	}
	return nil
}

// Call makes one request within the role's time limit. Its error is nil or a *model.Error, unless
// ctx has ended.
func (c Config) Call(ctx context.Context, stage tasks.Stage, target provider.Target, request model.Request) (model.Reply, error) {
	limited, cancel := context.WithTimeout(ctx, c.Role(stage).Timeout)
	defer cancel()
	reply, err := target.Call(limited, request)
	if _, classified := errors.AsType[*model.Error](err); err != nil && !classified && ctx.Err() == nil {
		err = &model.Error{Class: model.Retry, Message: fmt.Sprintf("%s: %v", target, err)}
	}
	return reply, err
}

// stopFor turns a fault of this process's set-up into an error that waits for a person.
func stopFor(code tasks.ReasonCode, err error) *model.Error {
	if failure, ok := errors.AsType[*model.Error](err); ok {
		return failure
	}
	return model.Stopf(code, "%v", err)
}
