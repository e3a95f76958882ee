package engine

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func TestOneCallWarmsACacheEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s warmups
		out := make(chan func(bool), 10)
		start := func(key byte, calls int) {
			for range calls {
				go func() { out <- s.await(t.Context(), cacheKey{key}) }()
			}
		}
		want := func(when string, calls int) (done func(bool)) {
			t.Helper()
			if synctest.Wait(); len(out) != calls {
				t.Fatalf("%s, %d calls went out, want %d", when, len(out), calls)
			}
			for range calls {
				done = <-out
			}
			return done
		}
		start(1, 5)
		want("at first", 1)(false)
		want("after a failure", 1)(true)
		want("after an answer", 3)

		start(2, 4)
		want("for another entry", 1)
		time.Sleep(maxWarmupWait)
		want("behind a call that hangs", 3)
		start(2, 2)
		want("later", 2)

		time.Sleep(cacheLifetime)
		start(1, 3)
		want("after the entry expired", 1)(true)
		want("once it is warm again", 2)
	})
}

func TestACallThatMayWaitForTheCacheIsNotYetSent(t *testing.T) {
	task := tasks.Spec{Task: "x", Review: new(false), ReviewCriteria: strings.Repeat("A rule. ", 500)}
	for jobs, shared := range map[int]bool{1: false, 2: true} {
		w := newWorld(t, 1)
		w.script = func(c *claim, request model.Request) (model.Reply, error) {
			if request.Cache != shared || c.job.Lease.Unsent != shared || c.lease.Unsent {
				t.Errorf("with %d jobs, Cache is %t, and the lease was %+v and is %+v", jobs, request.Cache, c.job.Lease, c.lease)
			}
			return answer("a draft")
		}
		w.submit(tasks.Submission{Steps: slices.Repeat([]tasks.Spec{task}, jobs)})
		w.work(3 * time.Second)
		w.wantCounts(map[tasks.State]int{tasks.Completed: jobs})
	}
}
