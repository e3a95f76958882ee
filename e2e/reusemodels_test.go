package e2e

import (
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
)

// reuseCosts runs a command that reuses a batch, checks what it paid for, and returns the new batch.
func reuseCosts(t *testing.T, r *rig.Rig, old string, drafts, reviews int, args ...string) string {
	t.Helper()
	draftsBefore, reviewsBefore := len(r.Drafts()), len(r.Reviews())
	jobs := runJSON(r, ok, append([]string{"run", "--reuse", old}, args...)...)
	same(t, "drafts and reviews", []int{len(r.Drafts()) - draftsBefore, len(r.Reviews()) - reviewsBefore}, []int{drafts, reviews})
	return batchOf(jobs[0])
}

func TestReuseNoticesAnotherModel(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Staff()
		old := batchOf(runJSON(r, ok, "run", "#1")[0])
		for _, from := range []string{old, reuseCosts(t, r, old, 0, 0, "#1")} {
			reuseCosts(t, r.With("WORKER_MODEL=other"), from, 1, 1, "#1")
			reuseCosts(t, r.With("REVIEWER_MODEL=other"), from, 0, 1, "#1")
			reuseCosts(t, r.With("WORKER_MODEL=other"), from, 0, 0, "#1", "--model", rig.Worker)
		}
	})
}

func TestReuseOfAnEscalatedDraft(t *testing.T) {
	r := parallel(t)
	r.Script(answer(firstReview, scripted.Verdict(false, "No.")))
	task := []string{"#1", "--max-retries", "1", "--escalate-to", "strong"}
	old := batchOf(runJSON(r, ok, append([]string{"run"}, task...)...)[0])
	again := reuseCosts(t, r, old, 0, 0, task...)
	reuseCosts(t, r, again, 0, 0, task...)
	reuseCosts(t, r, again, 0, 0, "#1", "--model", "strong")
	reuseCosts(t, r, again, 1, 1, "#1")
	reuseCosts(t, r.With("WORKER_MODEL=other"), again, 1, 1, task...)
}

func TestReuseOfTheFirstReleasesBatch(t *testing.T) {
	r := parallel(t)
	loadSample(t, r, "format1")
	old := r.Enqueue("-f", r.WriteFile("finished.yaml", finishedSample), "--key", "nightly")
	tasks := r.WriteFile("new.yaml", `tasks: [{task: "#mends"}, {task: "#new"}]`)
	job := r.Job(reuseCosts(t, r, old, 1, 1, "-f", tasks) + ".1")
	same(t, "origin", job.ReusedFrom, old+".1")
	holds(t, "output", job.FinalOutput, "stored draft 2 of #mends")
}
