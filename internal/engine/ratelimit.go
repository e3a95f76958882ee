package engine

import (
	"context"
	"sync"
	"time"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/tasks"
)

// awaitTurn waits for the call's turn under the rate limit, and reports whether to go on with it.
func (c *claim) awaitTurn(ctx context.Context) bool {
	rpm := c.engine.models.For(c.job.Stage).RPM
	if rpm <= 0 {
		return true
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.worker.serving, cancel)()

	began := time.Now()
	shared := c.job.Stage
	if shared == tasks.StageScreen {
		shared = tasks.StageGenerate // Both are the worker's calls.
	}
	limit, gap := string(shared)+"/"+c.caller.Account, time.Duration(float64(time.Minute)/rpm)
	if !c.lane.limiters.of(c.worker.serving, c.engine.ledger, limit, gap).wait(ctx) {
		return false
	}
	return time.Since(began) < gatePoll || c.pass.Probe || !c.gateIsShut(ctx)
}

// limiters holds a limiter for each rate limit in use. The zero value is ready.
type limiters struct {
	mu      sync.Mutex
	byLimit map[string]*limiter
}

// of returns the limit's limiter. The first call makes it, and it books until that call's ctx ends.
func (s *limiters) of(ctx context.Context, l *ledger.Ledger, limit string, gap time.Duration) *limiter {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byLimit == nil {
		s.byLimit = map[string]*limiter{}
	}
	if s.byLimit[limit] == nil {
		book := func(wanted int) (ledger.Booking, error) { return l.BookTurns(ctx, limit, gap, wanted) }
		s.byLimit[limit] = &limiter{gap: gap, book: book, stopped: ctx.Done()}
	}
	return s.byLimit[limit]
}
