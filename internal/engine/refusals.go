package engine

import (
	"context"
	"sync"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// suspectRefusals is how many jobs in a row a model must refuse before the fault may be its own.
const suspectRefusals = 3

// refusals counts, for each model, the requests in a row that it has refused for good. The zero value is ready.
type refusals struct {
	mu     sync.Mutex
	inARow map[string]int
}

// add counts a refusal, and reports whether there have been enough to doubt that the jobs are the cause.
func (r *refusals) add(caller gate.Caller) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.inARow == nil {
		r.inARow = map[string]int{}
	}
	key := gate.ModelKey(caller.Account, caller.Model)
	r.inARow[key]++
	return r.inARow[key] >= suspectRefusals
}

func (r *refusals) clear(caller gate.Caller) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.inARow, gate.ModelKey(caller.Account, caller.Model))
}

// stopIfAllAreRefused pings. A model that refuses that too would fail every row, so it is stopped instead.
func (c *modelCall) stopIfAllAreRefused(ctx context.Context, o *outcome) {
	switch failure := c.sendPing(ctx, o); {
	case ctx.Err() != nil:
		o.failure = nil
	case shutsGate(failure):
		o.failure = failure
	case failure != nil && failure.Class == model.Fail:
		o.failure = model.Stopf(tasks.ReasonSetup, "%s refuses every request, even a tiny one: %s. Mend that, and run: redraft retry ID", c.target, failure.Message)
		o.failure.ModelOnly = true
	default:
		c.refusals.clear(c.caller)
	}
}
