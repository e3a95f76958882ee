package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/check"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/queue"
	"github.com/redraft/redraft/internal/role"
	"github.com/redraft/redraft/internal/submit"
	"github.com/redraft/redraft/internal/view"
	"github.com/redraft/redraft/tasks"
)

// A world runs the real engine one step at a time, with a seeded hand on the queue, the clock, the
// models and the store. It is the queue and the model itself.
type world struct {
	*testing.T
	dice   *rand.Rand
	store  *memStore
	now    time.Time
	models *role.Models
	engine *Engine
	worker *Worker
	view   view.Reader
	batch  string
	total  int // Of the batch's jobs.

	// script, if set, answers every call in place of the dice.
	script func(c *claim, request model.Request) (model.Reply, error)

	// passRate is the percentage of checks that pass.
	passRate int

	// hostile is set while commits may be raced, lost or repeated, and calls may fail.
	hostile bool
	racing  bool
	// retried is set by a retry, which alone may reopen an ended job.
	retried bool
	// restore, if set, takes the store back to an earlier moment, and losses counts how often that was done.
	restore func()
	losses  int

	mu      sync.Mutex
	pending map[string]queue.Delivery
	calls   []flight
	// atRisk are the calls that were committed since the moment of restore. Once that is lost they are undone.
	atRisk, undone []flight

	approved map[string]bool // By job number and draft.
}

// A flight is a call that has been made and not committed.
type flight struct {
	claim   *claim
	outcome outcome
}

var errCrash = errors.New("the process died")

func newWorld(t *testing.T, seed uint64) *world { return openWorld(t, seed, false) }

// openWorld can deliver as local mode does, from the ledger's ready rows. Those go by the host's clock,
// so a local world needs [synctest.Test].
func openWorld(t *testing.T, seed uint64, local bool) *world {
	w := &world{
		T: t, dice: rand.New(rand.NewPCG(seed, 1)), store: newMemStore(), now: time.Unix(1e9, 0),
		pending: map[string]queue.Delivery{}, approved: map[string]bool{}, passRate: 70,
	}
	w.store.now, w.store.around = func() time.Time { return w.now }, w.interfere
	l, err := ledger.Open(t.Context(), w.store, local)
	w.must(err)
	var q queue.Queue = w
	if local {
		q = queue.NewLocal(l)
	}
	models := provider.New(provider.Config{
		Custom: provider.Endpoint{URL: "http://127.0.0.1:1/never-called"},
		Prices: map[string]provider.Price{"small": {Input: 1}, "large": {Input: 10}},
	})
	own := role.Role{Model: "small", Timeout: time.Minute}
	w.models = &role.Models{Catalog: models, Worker: own, Reviewer: own}
	w.engine = New(Config{Models: w.models, Log: slog.New(slog.DiscardHandler), Observe: func(loop.Call, string) {}}, l, q)

	// With these contexts ended, the engine gives up at the first error, as a dead process would.
	ended, end := context.WithCancel(t.Context())
	end()
	w.worker = &Worker{engine: w.engine, serving: t.Context(), calling: ended, storing: ended, advancing: map[string]bool{}}
	w.worker.sandbox.runner = scriptedChecks{w}
	w.view = view.Reader{Ledger: l, PriceOf: models.PriceOf}
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) chance(percent int) bool { return w.dice.IntN(100) < percent }

func (w *world) submit(s tasks.Submission) {
	var err error
	w.batch, _, err = submit.Store(w.Context(), w.engine.ledger, s, func(ledger.Demand) error { return nil }, submit.Reuse{})
	w.must(err)
	w.must(w.engine.Advance(w.Context(), w.batch))
	w.total = w.status().Total
	w.worker.advancing[w.batch] = false // As if an advance were under way, so that requests start none.
}

// interfere lets another step slip in between a read and its commit, or breaks the commit.
func (w *world) interfere(apply func() error) error {
	if !w.hostile {
		return apply()
	}
	if !w.racing && w.chance(25) {
		w.racing = true
		w.step()
		w.racing = false
	}
	switch roll := w.dice.IntN(100); {
	case roll < 3:
		return errCrash
	case roll < 6:
		return errors.Join(apply(), errCrash)
	case roll < 10:
		_ = apply() // The client repeats a commit whose answer it did not get.
	}
	return apply()
}

func nameOf(task queue.Delivery) string { return fmt.Sprintf("%04d:%04d", task.Job.N, task.Epoch) }

func (w *world) Send(_ context.Context, task queue.Delivery) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending[nameOf(task)] = task
	return nil
}

func (w *world) Pending(task queue.Delivery) (bool, error) {
	_, pending := w.pending[nameOf(task)]
	return pending, nil
}

func (*world) Serve(context.Context, queue.Consumer) error { return nil }
func (*world) Close() error                                { return nil }

// Call is both models. There are few different drafts, so that some repeat, but none is like one
// from before the store lost writes.
func (w *world) Call(_ context.Context, request model.Request) (model.Reply, error) {
	reply := model.Reply{Tokens: tasks.Tokens{Input: 1e6}}
	switch {
	case w.hostile && w.chance(25):
		class := []model.Class{model.Retry, model.Retry, model.Wait, model.Stop, model.Fail}[w.dice.IntN(5)]
		return model.Reply{}, &model.Error{Class: class, Code: tasks.ReasonRateLimit, Message: "scripted", ModelOnly: w.chance(20)}
	case request.Schema == nil:
		reply.Text, reply.Truncated = fmt.Sprintf("draft-%d-%d", w.losses, w.dice.IntN(4)), w.chance(10)
	case w.hostile && w.chance(15):
		reply.Text = "Approved!"
	default:
		reply.Text = fmt.Sprintf(`{"feedback":"scripted","approved":%t}`, w.chance(55))
	}
	return reply, nil
}

// deliver hands over any pending task. It may be lost, or stay to be delivered again.
func (w *world) deliver() {
	w.poll()
	names := slices.Sorted(maps.Keys(w.pending))
	if len(names) == 0 {
		return
	}
	name := names[w.dice.IntN(len(names))]
	task := w.pending[name]
	if !w.hostile || w.chance(85) {
		delete(w.pending, name)
	}
	if w.hostile && w.chance(10) {
		return
	}
	if c, won := w.claim(task); won {
		w.calls = append(w.calls, flight{c, w.perform(c)})
	}
}

func (w *world) claim(delivery queue.Delivery) (c *claim, won bool) {
	delivery.Texts = maps.Clone(delivery.Texts)
	target, err := w.models.Target(tasks.StageGenerate, "")
	w.must(err)
	return w.worker.claim(&lane{account: target.Account}, delivery)
}

// poll makes the ready rows pending. They may be outdated by the time that they are delivered.
func (w *world) poll() {
	for _, row := range w.readyRows() {
		w.must(w.Send(w.Context(), queue.Delivery{Job: row.Job, Epoch: row.Epoch, Texts: loop.Texts{}}))
	}
}

func (w *world) readyRows() (rows []ledger.Ready) {
	if !w.engine.ledger.Local() {
		return nil
	}
	for _, stage := range []tasks.Stage{tasks.StageGenerate, tasks.StageCheck, tasks.StageReview} {
		ready, err := w.engine.ledger.Ready(w.Context(), ledger.RouteOf(&loop.Job{Stage: stage}).Lane())
		w.must(err)
		rows = append(rows, ready...)
	}
	return rows
}

func (w *world) perform(c *claim) outcome {
	if last := c.job.Newest(); last != nil && last.IsEdit() && last.Person.Approved && c.job.Stage != tasks.StageCheck {
		w.Fatalf("a model is called on the edit of job %d: %+v", c.id.N, c.job)
	}
	c.target.Model = modelFunc(func(ctx context.Context, request model.Request) (model.Reply, error) {
		if w.script != nil {
			return w.script(c, request)
		}
		reply, err := w.Call(ctx, request)
		if strings.Contains(reply.Text, `"approved":true`) {
			if draft := c.texts.Of(c.job.Newest().Draft); strings.Contains(request.Prompt, draft) {
				w.approved[fmt.Sprint(c.id.N, draft)] = true
			}
		}
		return reply, err
	})
	return c.execution().run(w.Context())
}

type scriptedChecks struct{ *world }

func (scriptedChecks) Probe(context.Context) error { return nil }

func (s scriptedChecks) Run(context.Context, check.Request) (tasks.CheckResult, error) {
	return tasks.CheckResult{Passed: s.chance(s.passRate)}, nil
}

type modelFunc func(context.Context, model.Request) (model.Reply, error)

func (modelFunc) Inspect(context.Context) (model.Inspection, error) { return model.Inspection{}, nil }

func (f modelFunc) Call(ctx context.Context, request model.Request) (model.Reply, error) {
	return f(ctx, request)
}

// land commits any call in flight, however late. Its process may have died, or commit it twice.
func (w *world) land() {
	if len(w.calls) == 0 {
		return
	}
	i := w.dice.IntN(len(w.calls))
	call := w.calls[i]
	w.calls = slices.Delete(w.calls, i, i+1)
	if w.hostile && w.chance(20) {
		call.claim.renew(w.worker.calling)
	}
	if w.hostile && w.chance(10) {
		return
	}
	if w.restore != nil {
		w.atRisk = append(w.atRisk, call)
	}
	call.commit()
	if w.hostile && w.chance(10) {
		call.commit()
	}
	w.repeatUndone(call.claim.id)
}

// repeatUndone commits a lost check or review again, as a process would that had not heard back. It comes
// at the worst moment: just after its job has had another result.
func (w *world) repeatUndone(id ledger.JobID) {
	if i := slices.IndexFunc(w.undone, func(f flight) bool { return f.claim.id == id && f.claim.position.Stage != tasks.StageGenerate }); i >= 0 {
		call := w.undone[i]
		w.undone = slices.Delete(w.undone, i, i+1)
		call.commit()
	}
}

// sweep lets time pass, and then visits all that is due.
func (w *world) sweep(after time.Duration) {
	w.now = w.now.Add(after)
	time.Sleep(time.Until(w.now)) // Under synctest the host's clock keeps up. The real one is far ahead.
	for _, id := range w.due(0, sweepLimit) {
		_ = w.sweeper().visit(w.Context(), id, true) // Only a crash fails it.
	}
}

func (w *world) status() tasks.Batch {
	batch, err := w.view.Batch(w.Context(), w.batch)
	w.must(err)
	return batch
}

// loseWrites first picks a moment, and the next time takes the store back to it. Deliveries and calls
// in flight go on.
func (w *world) loseWrites() {
	if w.restore == nil {
		w.restore = w.store.snapshot()
		return
	}
	w.restore()
	w.restore, w.undone, w.atRisk = nil, w.atRisk, nil
	w.losses++
}

func (w *world) anyJob() ledger.JobID {
	return ledger.JobID{Batch: w.batch, N: 1 + w.dice.IntN(w.total)}
}

// step does one thing at random. Requests may be refused or cut off: the invariants judge them.
func (w *world) step() {
	ctx := w.Context()
	switch roll := w.dice.IntN(230); {
	case roll < 70:
		w.deliver()
	case roll < 130:
		w.land()
	case roll < 160:
		_ = w.engine.Advance(ctx, w.batch)
	case roll < 180:
		w.sweep(time.Duration(w.dice.IntN(15)) * time.Second)
	case roll < 190:
		_ = w.engine.Judge(ctx, w.anyJob(), Seen{}, tasks.Verdict{Approved: w.chance(50), Feedback: "again"})
	case roll < 193:
		_ = w.engine.Cancel(ctx, w.anyJob())
	case roll < 194:
		_ = w.engine.Cancel(ctx, ledger.JobID{Batch: w.batch})
	case roll < 196:
		_ = w.engine.Resume(ctx, w.batch, Limits{})
	case roll < 198:
		w.retry(w.anyJob())
	case roll < 200:
		w.retry(ledger.JobID{Batch: w.batch})
	case roll < 220:
		w.actAsPerson()
	default:
		w.loseWrites()
	}
}
