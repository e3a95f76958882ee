package e2e

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

func tooMany(seconds int) scripted.Reply {
	return scripted.Reply{Status: http.StatusTooManyRequests, Text: "Slow down", Header: http.Header{"Retry-After": {fmt.Sprint(seconds)}}}
}

// noSooner is a lower bound, which a slow machine cannot break.
func noSooner(t *testing.T, calls []rig.Call, earliest time.Time) {
	t.Helper()
	for _, call := range calls {
		if call.At.Before(earliest) {
			t.Errorf("%s was called %v too early", call.Tag, earliest.Sub(call.At))
		}
	}
}

func TestARateLimitHoldsForEveryProcess(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(answer(func(c rig.Call) bool { return c.Tag == "#limited" && c.Nth == 1 }, tooMany(6)))
		witness := r.Serve("worker")
		limited := r.Enqueue("#limited", "--no-review")
		witness.AwaitStderr("Slow down")
		witness.Kill() // The others can learn of the limit only from the store.

		r.Serve("worker")
		r.Serve("worker")
		r.Finish(r.Enqueue("-f", r.Tasks(10), "--no-review"), ok)
		r.Finish(limited, ok)
		calls := r.Calls()
		noSooner(t, calls[1:], calls[0].At.Add(6*time.Second))
		same(t, "the limited job", outcomes(r.Jobs(limited)), "completed/1")
	})
}

func TestStatusSaysUntilWhenAWaitLasts(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(answer(anyDraft, scripted.Reply{Status: http.StatusTooManyRequests, Text: "Rate limit reached. Please try again in 10m0s."}))
		r.Serve("worker")
		id := r.Enqueue("Write #1", "--no-review")
		batch := r.AwaitReason(id, tasks.ReasonRateLimit)
		same(t, "state", batch.State, tasks.BatchRunning)
		same(t, "the wait", batch.Until.Sub(r.Calls()[0].At).Round(time.Minute), 10*time.Minute)
		r.Run("status", id).Exits(ok).Prints("Rate limit reached", "until")
		same(t, "calls", len(r.Calls()), 1)
	})
}

func TestProcessesShareOneRate(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r = r.With("REDRAFT_WORKER_RPM=300")
		r.Serve("worker")
		r.Serve("worker")
		began := time.Now()
		r.Finish(r.Enqueue("-f", r.Tasks(16), "--no-review"), ok)
		for i, call := range r.Calls() {
			noSooner(t, []rig.Call{call}, began.Add(time.Duration(i)*195*time.Millisecond))
		}
	})
}

func TestReviewsWaitOutAUsageLimitAndDraftsAreKept(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(answer(anyReview, tooMany(3600)))
		r.Fleet()
		id := r.Enqueue("-f", r.Tasks(8))
		batch := r.Await(id, "all wait for a review", func(b tasks.Batch) bool {
			return b.ReasonCode == tasks.ReasonUsageLimit && outcomes(r.Jobs(id)) == all(8, "queued:review/1")
		})
		same(t, "state", batch.State, tasks.BatchRunning)
		same(t, "the wait", time.Until(batch.Until).Round(10*time.Minute), time.Hour)
		if n := len(r.Reviews()); n > 4 {
			t.Errorf("%d reviews were tried by 4 slots", n)
		}

		r.Script(nil) // The owner has bought more.
		same(t, "jobs", outcomes(runJSON(r, ok, "resume", id)), all(8, "approved/1"))
		same(t, "drafts", len(r.Drafts()), 8)
	})
}

func TestReviewsRestAtTheHeadroomAndBeforeOverage(t *testing.T) {
	t.Parallel()
	for name, usage := range map[string]string{"headroom": `"utilization":0.95`, "overage": `"isUsingOverage":true`} {
		t.Run(name, func(t *testing.T) {
			r := parallel(t)
			r.Script(func(_ context.Context, c rig.Call) scripted.Reply {
				if !c.WantsVerdict || len(r.Reviews()) > 1 {
					return c.Oblige()
				}
				return scripted.Reply{Body: fmt.Sprintf(
					`{"type":"rate_limit_event","rate_limit_info":{"status":"allowed","rateLimitType":"five_hour","resetsAt":%d,%s}}`+"\n"+
						`{"type":"result","subtype":"success","structured_output":{"feedback":"Good.","approved":true}}`, c.At.Unix()+4, usage)}
			})
			same(t, "jobs", outcomes(runJSON(r, ok, "run", "-f", r.Tasks(3), "--concurrency", "1")), all(3, "approved/1"))
			reviews := r.Reviews()
			same(t, "reviews", len(reviews), 3)
			noSooner(t, reviews[1:], reviews[0].At.Add(2900*time.Millisecond))
		})
	}
}

func TestAnOutageFailsNoJobAndIsProbedGently(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(answer(anyDraft, broken))
		r.Serve("worker", "--concurrency", "4")
		r.Serve("worker", "--concurrency", "4")
		id := r.Enqueue("-f", r.Tasks(40), "--no-review")
		r.AwaitReason(id, tasks.ReasonOutage)
		pings := func() []rig.Call { return slices.DeleteFunc(r.Calls(), func(c rig.Call) bool { return c.Tag != "" }) }
		testenv.Eventually(t, "the third probe", func() bool { return len(pings()) >= 3 })
		noSooner(t, pings()[2:], pings()[0].At.Add(6*time.Second))
		if n := len(r.Drafts()); n > 16 {
			t.Errorf("%d drafts were asked for by 8 slots during the outage", n)
		}

		r.Script(nil)
		r.Finish(id, ok)
		same(t, "jobs", outcomes(r.Jobs(id)), all(40, "completed/1"))
	})
}

func TestJobsThatBreakTheServerFailAndTheRestGoOn(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		bad, good := rig.NewHold(t), rig.NewHold(t)
		r.Script(func(ctx context.Context, c rig.Call) scripted.Reply {
			if strings.HasPrefix(c.Tag, "#poison") {
				bad.Wait(ctx)
				return broken
			}
			good.Wait(ctx)
			return c.Oblige()
		})
		worker := r.Serve("worker")
		id := r.Enqueue("--no-review", "-f", r.WriteFile("tasks.txt", "#poison-1\n#poison-2\n#poison-3\n#poison-4\n#1\n#2\n#3\n"))
		// Errors come at once and drafts take time, so at first this looks like an outage.
		good.Await(3)
		bad.Await(4)
		bad.Release()
		for n := range 4 {
			worker.AwaitStderr(fmt.Sprint(id, ".", n+1))
		}
		good.Release()
		r.Finish(id, unsuccessful)
		jobs := r.Jobs(id)
		same(t, "jobs", outcomes(jobs), all(4, "failed/0")+" "+all(3, "completed/1"))
		holds(t, "the error", string(jobs[0].Error), broken.Text)
		r.Finish(r.Enqueue("#later", "--no-review"), ok)
	})
}

func TestOneBadLoginDoesNotStopTheOthers(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		expired, good := t.TempDir(), t.TempDir()
		r.Script(answer(func(c rig.Call) bool { return c.ConfigDir == expired }, badKey))
		r.Serve("worker")
		r.With("CLAUDE_CONFIG_DIR=" + expired).Serve("reviewer")
		first := r.Enqueue("-f", r.Tasks(10))
		r.Run("status", first, "--wait").Exits(needsPerson).Says("claude auth login")

		r.With("CLAUDE_CONFIG_DIR=" + good).Serve("reviewer")
		r.Finish(first, ok)
		// A run has the bad login tried again, and must not take its failure for a pause.
		same(t, "jobs", outcomes(runJSON(r.With("CLAUDE_CONFIG_DIR="+good), ok, "run", "-f", r.Tasks(30))), all(30, "approved/1"))
		same(t, "drafts", len(r.Drafts()), 40)
	})
}

func TestACallThatHangsIsMadeAgain(t *testing.T) {
	r := parallel(t).With("REDRAFT_WORKER_TIMEOUT=3s", "REDRAFT_REVIEWER_TIMEOUT=3s")
	hold := r.Hold(func(c rig.Call) bool { return c.Nth == 1 })
	same(t, "jobs", outcomes(runJSON(r, ok, "run", "Write #1")), "approved/1")
	hold.Await(0)
}

func TestTurnsThatADeadProcessWaitedForAreNotLost(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r = r.With("REDRAFT_WORKER_RPM=12")
		worker := r.Serve("worker", "--concurrency", "64")
		id := r.Enqueue("-f", r.Tasks(64), "--no-review")
		testenv.Eventually(t, "the second turn", func() bool { return len(r.Calls()) >= 2 })
		r.Run("cancel", id).Exits(ok)
		worker.Kill()

		// The next turn is five seconds away. Behind all those slots it would be five minutes.
		r.Serve("worker")
		r.Finish(r.Enqueue("#next", "--no-review"), ok)
	})
}
