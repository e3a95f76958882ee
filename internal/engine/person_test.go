package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// actAsPerson edits a job, sends one back, or approves what was held a moment ago.
func (w *world) actAsPerson() {
	id, ctx := w.anyJob(), w.Context()
	switch roll := w.dice.IntN(10); {
	case roll < 6:
		text := fmt.Sprint("edit-", w.dice.Int())
		w.retried, w.approved[fmt.Sprint(id.N, text)] = true, true
		_ = w.engine.Edit(ctx, id, Seen{}, text)
	case roll < 8:
		w.retried = true
		_ = w.engine.Retry(ctx, id, RetryOptions{Feedback: "again"})
	default:
		held, _ := w.engine.Held(ctx, w.batch)
		_, _ = w.engine.ApproveAll(ctx, w.batch, held)
	}
}

// holding returns a world in which n jobs of a task are held.
func holding(t *testing.T, n int, task tasks.Spec) *world {
	w := newWorld(t, 1)
	w.script, w.passRate, task.Task, task.RequireApproval = oblige, 100, "x", true
	w.submit(tasks.Submission{Tasks: slices.Repeat([]tasks.Spec{task}, n)})
	w.work(2 * time.Second)
	w.wantCounts(map[tasks.State]int{tasks.Held: n})
	return w
}

func TestApproveAllTakesOnlyTheDraftsThatWereSeen(t *testing.T) {
	w := holding(t, 4, tasks.Spec{})
	seen, err := w.engine.Held(t.Context(), w.batch)
	w.must(err)
	w.must(w.engine.Judge(t.Context(), w.job(1), Seen{}, tasks.Verdict{Feedback: "again"}))
	w.work(time.Second)
	w.race(func() { w.must(w.engine.Cancel(t.Context(), w.job(2))) })
	got, err := w.engine.ApproveAll(t.Context(), w.batch, seen[:3])
	if w.must(err); got.Approved != 1 || len(got.Refused) != 2 || got.Refused[0].Job != w.job(1).String() {
		t.Errorf("got %+v", got)
	}
	for _, bad := range []tasks.Draft{{Job: seen[3].Job}, {Job: w.job(9).String(), Digest: seen[3].Digest}} {
		if _, err := w.engine.ApproveAll(t.Context(), w.batch, []tasks.Draft{seen[3], bad}); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%+v gave %v", bad, err)
		}
	}
	w.wantCounts(map[tasks.State]int{tasks.Held: 2, tasks.Cancelled: 1, tasks.Approved: 1})
}

func TestAnEditLosesToWhatCameJustBeforeItsCommit(t *testing.T) {
	for name, rival := range map[string]func(w *world) error{
		"a cancel": func(w *world) error { return w.engine.Cancel(w.Context(), w.job(1)) },
		"an approval": func(w *world) error {
			return w.engine.Judge(w.Context(), w.job(1), Seen{}, tasks.Verdict{Approved: true})
		},
		"an edit": func(w *world) error { return w.engine.Edit(w.Context(), w.job(1), Seen{}, "theirs") },
	} {
		w := holding(t, 1, tasks.Spec{})
		w.race(func() { w.must(rival(w)) })
		if err := w.engine.Edit(t.Context(), w.job(1), Seen{Attempt: 1}, "mine"); !errors.Is(err, fault.ErrConflict) {
			t.Errorf("after %s: %v", name, err)
		}
	}
}

func TestAnEditLeavesTheReportAsAnApprovalWould(t *testing.T) {
	approved, edited := holding(t, 1, tasks.Spec{Check: "true"}), holding(t, 1, tasks.Spec{Check: "true"})
	approved.must(approved.engine.Judge(t.Context(), approved.job(1), Seen{}, tasks.Verdict{Approved: true}))
	for _, edited.passRate = range []int{0, 100} {
		edited.must(edited.engine.Edit(t.Context(), edited.job(1), Seen{}, "mine"))
		edited.work(time.Second)
	}
	if got, want := fmt.Sprint(edited.read().Counters), fmt.Sprint(approved.read().Counters); got != want {
		t.Errorf("the counters are\n%s, want\n%s", got, want)
	}
}

func TestWhatTheFirstReleaseWouldGetWrongIsRefusedWhileItRuns(t *testing.T) {
	checked, plain := holding(t, 1, tasks.Spec{Check: "true"}), holding(t, 1, tasks.Spec{})
	for _, w := range []*world{checked, plain} {
		tx := store.NewTx()
		tx.Mark(store.Key{Space: "shared", Name: "processes"}, `{"id":"a","host":"elm","pid":4711}`, store.MaxScore)
		w.must(w.store.Commit(t.Context(), tx))
	}
	plain.must(plain.engine.Edit(t.Context(), plain.job(1), Seen{}, "mine"))
	for _, err := range []error{
		checked.engine.Edit(t.Context(), checked.job(1), Seen{}, "mine"),
		plain.engine.Retry(t.Context(), plain.job(1), RetryOptions{Feedback: "again"}),
	} {
		if !errors.Is(err, fault.ErrConflict) || !strings.Contains(err.Error(), "pid 4711 on elm") {
			t.Errorf("got %v", err)
		}
	}
}
