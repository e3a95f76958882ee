package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/liveness"
	"github.com/redraft/redraft/tasks"
)

// lastCommitTime is how long the store gets, after the grace time, to take what is in hand.
const lastCommitTime = 3 * time.Second

// A Worker serves some stages until it is stopped.
//
// It stops in three steps, each with a context: it takes no new job (serving), then cuts off the
// calls that outlast the grace time (calling), and then gives up on the store (storing).
type Worker struct {
	engine                    *Engine
	serving, calling, storing context.Context
	stop                      context.CancelCauseFunc
	stopped                   chan struct{}

	lanes map[ledger.Lane]*lane
	// busy counts the lanes and advances under way.
	busy sync.WaitGroup

	mu sync.Mutex
	// own counts those who wait for each batch. Nil means that every batch is served.
	own map[string]int
	// advancing holds the batches being advanced, and whether each needs another round.
	advancing map[string]bool

	self     ledger.Process
	presence presence
	// lock is nil unless others can tell by it that this process has died.
	lock *liveness.Lock

	gates        cached[gateView]
	sandbox      sandbox
	pingTimeouts pingTimeouts
	refusals     refusals
}

// StartOptions are for [Engine.Start].
type StartOptions struct {
	Stages []tasks.Stage
	// OwnOnly has the worker serve only the batches that it adopts.
	OwnOnly bool
	// Presence, if set, reaches the same store over connections of its own. The worker announces itself
	// there, and so does not queue for a connection behind its other work.
	Presence *ledger.Ledger
}

// Start starts a worker.
func (e *Engine) Start(ctx context.Context, options StartOptions) (_ *Worker, err error) {
	w := &Worker{engine: e, advancing: map[string]bool{}, stopped: make(chan struct{})}
	w.sandbox.runner = e.checks
	w.presence.ledger, w.presence.describe = cmp.Or(options.Presence, e.ledger), w.describe
	if options.OwnOnly {
		w.own = map[string]int{}
	}
	w.self = ledger.Process{ID: uuid.NewString(), Host: e.host, PID: os.Getpid(), Started: time.Now().UTC()}
	releaseLock := w.holdLock(e.lockDir)
	defer func() {
		if err != nil {
			releaseLock()
		}
	}()
	w.planLanes(options.Stages)
	if err := w.announce(ctx); err != nil {
		return nil, err
	}
	// A new process may have come with a new login or program.
	err = e.ledger.UpdateGates(ctx, func(gates gate.Table, now time.Time) {
		gates.Reopen(func(account string) bool { return slices.Contains(w.self.Accounts, account) })
		gates.Forget(now)
	})
	if err != nil {
		return nil, err
	}

	var stopCalling, stopStoring context.CancelFunc
	w.storing, stopStoring = context.WithCancel(context.WithoutCancel(ctx))
	w.calling, stopCalling = context.WithCancel(w.storing)
	w.serving, w.stop = context.WithCancelCause(w.calling)
	go func() {
		defer close(w.stopped)
		defer releaseLock()
		defer stopStoring()
		var roles sync.WaitGroup
		roles.Go(w.sweepUntilStopped)
		roles.Go(w.reapUntilStopped)
		roles.Go(func() { w.stop(w.presence.keepUp(w.serving)) })
		roles.Wait()
		if cause := context.Cause(w.serving); errors.Is(cause, ledger.ErrNewer) {
			w.engine.log.Error("stopping", "error", cause)
		}
		w.presence.retire(w.storing)
		w.busy.Wait()
	}()
	context.AfterFunc(w.serving, func() {
		sleep(w.storing, e.grace)
		stopCalling()
		sleep(w.storing, lastCommitTime)
		stopStoring()
	})
	return w, nil
}

// Stop starts nothing new, and returns when the calls in flight are stored or the grace time is up.
func (w *Worker) Stop() {
	w.stop(nil)
	<-w.stopped
}

// Serving ends when the worker stops taking jobs. If it stopped by itself, the cause says why.
func (w *Worker) Serving() context.Context { return w.serving }

// Adopt has a worker for its own batches serve one more, until drop is called.
func (w *Worker) Adopt(ctx context.Context, batch string) (drop func(), err error) {
	count := func(delta int) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.own[batch] += delta
		if w.own[batch] == 0 {
			delete(w.own, batch)
		}
	}
	count(1)
	if err = w.announce(ctx); err == nil {
		err = w.engine.Advance(ctx, batch)
	}
	return func() { count(-1) }, err
}

func (w *Worker) wants(batch string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return (w.own == nil || w.own[batch] > 0) && w.engine.ledger.Unsupported(batch) == nil
}

// announce makes this process known at once, to its own next release of jobs too.
func (w *Worker) announce(ctx context.Context) error {
	defer w.engine.fleet.forget()
	return w.presence.announce(ctx)
}

// describe returns this process as the fleet should see it.
func (w *Worker) describe() ledger.Process {
	w.mu.Lock()
	defer w.mu.Unlock()
	self := w.self
	if w.own != nil {
		self.Batches = slices.AppendSeq([]string{}, maps.Keys(w.own))
		slices.Sort(self.Batches)
	}
	return self
}

// advanceSoon advances a batch in the background. Requests that come meanwhile share one more round.
func (w *Worker) advanceSoon(batch string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, under := w.advancing[batch]
	w.advancing[batch] = true
	if under {
		return
	}
	w.busy.Go(func() {
		for w.takeAdvance(batch) {
			_ = w.engine.Advance(w.storing, batch) // If this fails, the sweeper advances it.
		}
	})
}

func (w *Worker) takeAdvance(batch string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.advancing[batch] {
		delete(w.advancing, batch)
		return false
	}
	w.advancing[batch] = false
	return true
}
