package engine

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

var (
	forbidden = &model.Error{Class: model.Stop, Code: tasks.ReasonAuth, Unconfirmed: true, Message: "403"}
	limited   = &model.Error{Class: model.Wait, Code: tasks.ReasonRateLimit, ModelOnly: true, After: 5 * time.Second, Message: "429"}
)

// refuseJob refuses every call for job n, and answers other jobs and pings.
func refuseJob(n int, failure *model.Error) func(*claim, model.Request) (model.Reply, error) {
	return func(c *claim, request model.Request) (model.Reply, error) {
		if c.id.N == n && !isPing(request) {
			return model.Reply{}, new(*failure)
		}
		return oblige(c, request)
	}
}

func refuseAll(failure *model.Error) func(*claim, model.Request) (model.Reply, error) {
	return func(*claim, model.Request) (model.Reply, error) { return model.Reply{}, new(*failure) }
}

func TestAPingDecidesWhomA403IsFor(t *testing.T) {
	w := newWorld(t, 1)
	w.submit(tasks.Submission{Tasks: unreviewed(4)})
	w.script = refuseAll(forbidden)
	if w.work(time.Second); w.status().ReasonCode != tasks.ReasonAuth {
		t.Fatalf("a 403 for the ping too did not stop the account: %+v", w.status())
	}
	w.script = refuseJob(2, forbidden)
	w.must(w.engine.Resume(t.Context(), w.batch, Limits{}))
	w.work(2 * time.Second)
	w.wantCounts(map[tasks.State]int{tasks.Completed: 3, tasks.Failed: 1})
}

func TestAJobThatIsRefusedAgainWaitsAndFailsAlone(t *testing.T) {
	w := newWorld(t, 1)
	w.submit(tasks.Submission{Tasks: unreviewed(30)})
	w.script = refuseJob(1, limited)
	w.work(20 * time.Second)
	w.wantCounts(map[tasks.State]int{tasks.Completed: 29, tasks.Queued: 1})
	gates, _, err := w.engine.ledger.Gates(t.Context())
	if w.must(err); len(gates) > 0 || w.status().ReasonCode != tasks.ReasonRateLimit {
		t.Errorf("the gates are %v, and the reason is %q", gates, w.status().Reason)
	}
	w.work(30 * time.Minute)
	w.wantCounts(map[tasks.State]int{tasks.Completed: 29, tasks.Failed: 1})
}

func TestALimitOnEveryJobFailsNone(t *testing.T) {
	w := newWorld(t, 1)
	w.submit(tasks.Submission{Tasks: unreviewed(1)})
	w.script = refuseJob(1, limited) // A limit on tokens lets pings through.
	w.work(10 * time.Minute)
	w.wantCounts(map[tasks.State]int{tasks.Queued: 1})
}

func TestResumeEndsAStatedWait(t *testing.T) {
	w := newWorld(t, 1)
	w.submit(tasks.Submission{Tasks: unreviewed(1)})
	w.script = refuseAll(&model.Error{Class: model.Wait, Code: tasks.ReasonRateLimit, After: 24 * time.Hour})
	w.work(time.Second)
	w.script = oblige
	w.work(time.Second)
	w.wantCounts(map[tasks.State]int{tasks.Queued: 1})
	w.must(w.engine.Resume(t.Context(), w.batch, Limits{}))
	w.work(time.Second)
	w.wantCounts(map[tasks.State]int{tasks.Completed: 1})
}

func TestAPingThatHangsGetsLongerEachTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, 1)
		w.models.Worker.Timeout = 10 * time.Minute
		c := &modelCall{models: w.models, pingTimeouts: &pingTimeouts{}, job: &loop.Job{Stage: tasks.StageGenerate}, now: time.Now}
		c.target.Model = modelFunc(func(ctx context.Context, _ model.Request) (model.Reply, error) {
			<-ctx.Done()
			return model.Reply{}, ctx.Err()
		})
		for _, want := range []time.Duration{20 * time.Second, 40 * time.Second} {
			began := time.Now()
			if failure := c.ping(t.Context(), &outcome{}); failure == nil || failure.Code != tasks.ReasonOutage || time.Since(began) != want {
				t.Errorf("the ping ended after %v with %v, want an outage after %v", time.Since(began), failure, want)
			}
		}
	})
}

func TestARefusalOfEveryJobAndOfAPingPausesTheBatch(t *testing.T) {
	refusal := &model.Error{Class: model.Fail, Message: "400"}
	w := newWorld(t, 1)
	w.submit(tasks.Submission{Tasks: unreviewed(20)})
	w.script = refuseAll(refusal)
	if w.work(2 * time.Minute); w.status().State != tasks.BatchPaused || w.status().Counts[tasks.Failed] != suspectRefusals-1 {
		t.Fatalf("%+v", w.status())
	}
	w.script = func(c *claim, request model.Request) (model.Reply, error) {
		return refuseJob(c.id.N, refusal)(c, request)
	}
	w.must(w.engine.Resume(t.Context(), w.batch, Limits{}))
	w.work(10 * time.Second)
	w.wantCounts(map[tasks.State]int{tasks.Failed: 20})
}
