package e2e

import (
	"fmt"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

func TestASpotCheckSurvivesAKill(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		const jobs = 100
		r = r.With("REVIEWER_MODEL=" + rig.Strong)
		hold := r.Hold(anyReview)
		id := r.Enqueue("-f", r.Tasks(jobs), "--spot-check", "5%")
		r.Serve("worker")
		reviewer := r.Serve("reviewer")
		hold.Await(2) // Two open samples could strike this batch out, so it waits.
		sampled := r.Reviews()
		reviewer.Kill()
		hold.Release()
		r.Serve("reviewer")
		r.Finish(id, ok)

		unreviewed := 0
		for i, job := range r.Jobs(id) {
			reviewed := len(r.Reviews(fmt.Sprint("#", i+1))) > 0
			if job.Approved != reviewed || job.Unreviewed == reviewed || job.Unreviewed && job.State != tasks.Completed {
				t.Errorf("job %d, reviewed %t: %+v", i+1, reviewed, job)
			}
			if job.Unreviewed {
				unreviewed++
			}
		}
		for _, call := range sampled {
			same(t, "reviews of a sample that was cut off", len(r.Reviews(call.Tag)), 2)
		}
		same(t, "the report's count", r.Batch(id).Report.SpotCheck.Unreviewed, unreviewed)
		same(t, "the filtered results", len(rig.Lines[tasks.Job](r.Run("results", id, "--unreviewed").Exits(ok))), unreviewed)
		same(t, "after the rest is reviewed", outcomes(runJSON(r, ok, "retry", id, "--unreviewed")), all(jobs, "approved/1"))
	})
}

func TestATaskNamesItsScreenerAndReviewer(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(answer(firstReview, scripted.Verdict(false, "Too long.")))
		r.Serve("worker")
		r.Serve("reviewer")
		id := r.Enqueue("Write #1", "--screener", rig.Worker, "--reviewer", rig.Strong)
		r.Finish(id, ok)
		models := each(r.Reviews(), func(c rig.Call) string { return c.Model })
		same(t, "judges", models, []string{rig.Worker, rig.Worker, rig.Strong})
		holds(t, "the second prompt", r.Drafts()[1].Prompt, "Too long.")
	})
}

func TestBadWaysToPayLessAreRefusedBeforeAnyCall(t *testing.T) {
	r := parallel(t)
	for _, args := range [][]string{
		{"x", "--spot-check", "5"}, {"x", "--first", "0"}, {"x", "--reviewer", "openrouter:a/b"}, {"x", "--screener", "openrouter:a/b"},
		{"-f", r.WriteFile("rate.yaml", "task: x\nspot_check: 50%")}, {"-f", r.WriteFile("first.yaml", "task: x\nfirst: 0")},
	} {
		r.Run(append([]string{"run"}, args...)...).Exits(badInput)
	}
	same(t, "calls", len(r.Calls()), 0)
}
