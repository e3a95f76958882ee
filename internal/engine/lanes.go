package engine

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/queue"
	"github.com/redraft/redraft/tasks"
)

// laneIdleTime is how long a side lane is polled after its last job.
const laneIdleTime = 30 * time.Second

// A lane is one queue that a worker can serve. Polling costs CPU, so only the default lanes for
// drafts and reviews are always open. The others open when they have jobs.
type lane struct {
	name   ledger.Lane
	slots  int
	always bool
	// account is the one that the lane's jobs use, unless a bare model name leads elsewhere.
	account  string
	limiters limiters

	mu       sync.Mutex
	close    context.CancelFunc // Nil while the lane is closed.
	handling int
	wanted   time.Time
	// lastModel is that of the call which the lane last started, and lastStart is when.
	lastModel string
	lastStart time.Time
}

// planLanes subscribes only to the providers that this process has credentials for.
func (w *Worker) planLanes(stages []tasks.Stage) {
	w.lanes, w.self.Slots, w.self.Accounts = map[ledger.Lane]*lane{}, map[ledger.Lane]int{}, []string{w.unsetAccount()}
	add := func(l *lane) {
		w.lanes[l.name], w.self.Slots[l.name] = l, l.slots
		w.self.Accounts = append(w.self.Accounts, l.account)
	}
	for _, stage := range stages {
		if stage == tasks.StageCheck {
			add(&lane{name: ledger.LaneOf(stage, ""), slots: runtime.GOMAXPROCS(0), account: w.sandboxAccount()})
			continue
		}
		own, _ := w.engine.models.Target(stage, "")
		w.self.OwnModels = append(w.self.OwnModels, gate.ModelKey(own.Account, own.Name))
		const anyName = "any" // An account does not depend on the model.
		bare, _ := w.engine.models.Target(stage, anyName)
		w.self.Accounts = append(w.self.Accounts, bare.Account)
		for _, name := range w.engine.models.Catalog.Providers() {
			target, _ := w.engine.models.Target(stage, name+":"+anyName)
			add(&lane{name: ledger.LaneOf(stage, name), slots: w.slots(stage, name), account: target.Account})
		}
		if stage == tasks.StageScreen { // Every screener is named, so this lane has only bare names.
			add(&lane{name: ledger.LaneOf(stage, ""), slots: w.slots(stage, bare.Provider), account: bare.Account})
			continue
		}
		add(&lane{name: ledger.LaneOf(stage, ""), slots: w.slots(stage, own.Provider), account: cmp.Or(own.Account, bare.Account), always: true})
	}
	w.self.Accounts = slices.Compact(slices.Sorted(slices.Values(w.self.Accounts)))
}

func (w *Worker) slots(stage tasks.Stage, providerName string) int {
	return cmp.Or(w.engine.models.For(stage).Concurrency, provider.DefaultSlots(stage, providerName))
}

// The faults of a process's own set-up have gates like any account's, so other processes go on.
func (w *Worker) sandboxAccount() string { return "sandbox@" + w.self.ID }
func (w *Worker) unsetAccount() string   { return "settings@" + w.self.ID }

// tendLanes opens the lanes that have jobs, and closes those that have had none for a while.
func (w *Worker) tendLanes(lengths map[ledger.Lane]int) {
	for name, l := range w.lanes {
		if l.always || lengths[name] > 0 {
			w.openLane(name)
		}
		l.mu.Lock()
		if l.close != nil && l.handling == 0 && time.Since(l.wanted) > laneIdleTime {
			l.close()
			l.close = nil
		}
		l.mu.Unlock()
	}
}

// openLane does nothing for a lane that this worker does not serve.
func (w *Worker) openLane(name ledger.Lane) {
	l := w.lanes[name]
	if l == nil || w.serving.Err() != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wanted = time.Now()
	if l.close != nil {
		return
	}
	var open context.Context
	open, l.close = context.WithCancel(w.serving)
	consumer := queue.Consumer{Lane: name, Slots: l.slots, Wants: w.wants, Handle: func(delivery queue.Delivery) bool {
		l.count(1)
		defer l.count(-1)
		growStack()
		return w.handle(l, delivery)
	}}
	w.busy.Go(func() {
		if err := w.engine.queue.Serve(open, consumer); err != nil {
			w.engine.log.Error("cannot serve a queue", "queue", name, "error", err)
		}
	})
}

// growStack gives a new goroutine the stack that a handler needs, while there is little to copy. Growing it
// by steps, deep in the Redis and HTTP clients, takes about a twentieth of a job's CPU.
//
//go:noinline
func growStack() {
	var frame [24 << 10]byte
	runtime.KeepAlive(&frame)
}

func (l *lane) count(delta int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handling, l.wanted = l.handling+delta, time.Now()
}

func (l *lane) started(model string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastModel, l.lastStart = model, time.Now()
}

// servesOtherThan reports whether the lane has lately had work for another model.
func (l *lane) servesOtherThan(model string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lastModel != model && time.Since(l.lastStart) < laneIdleTime
}
