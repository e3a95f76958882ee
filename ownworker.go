package redraft

import (
	"context"
	"sync"

	"github.com/redraft/redraft/internal/engine"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/tasks"
)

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
