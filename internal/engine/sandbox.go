package engine

import (
	"context"
	"sync/atomic"

	"github.com/redraft/redraft/internal/check"
	"github.com/redraft/redraft/tasks"
)

// A checker is a [check.Runner], or a test's stand-in for one.
type checker interface {
	Probe(ctx context.Context) error
	Run(ctx context.Context, request check.Request) (tasks.CheckResult, error)
}

// A sandbox runs a worker's checks. It makes a trial check before the first and after each error, so that a
// broken set-up is never taken for a draft that failed.
type sandbox struct {
	runner checker
	works  atomic.Bool
}

func (s *sandbox) run(ctx context.Context, request check.Request) (result tasks.CheckResult, err error) {
	if !s.works.Load() {
		err = s.runner.Probe(ctx)
	}
	if err == nil {
		result, err = s.runner.Run(ctx, request)
	}
	s.works.Store(err == nil)
	return result, err
}
