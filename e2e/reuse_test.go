package e2e

import (
	"context"
	"fmt"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

func TestReusePaysOnlyForWhatChanged(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(func(_ context.Context, c rig.Call) scripted.Reply {
			if c.WantsVerdict {
				return c.Oblige()
			}
			return scripted.Reply{Text: "output of " + c.Tag}
		})
		r.Staff()
		steps := r.WriteFile("steps.yaml", `steps: [{task: "#{{id}} {{thing}}"}, {task: "#sum", use_previous_output: true}]`)
		run := func(rows string, drafts, reviews int, args ...string) []tasks.Job {
			t.Helper()
			drafts, reviews = drafts+len(r.Drafts()), reviews+len(r.Reviews())
			jobs := runJSON(r, ok, append([]string{"run", "-f", steps, "--rows", r.WriteFile("rows.csv", "id,thing\n"+rows)}, args...)...)
			same(t, "drafts and reviews", []int{len(r.Drafts()), len(r.Reviews())}, []int{drafts, reviews})
			return jobs
		}
		first := run("a,jug\nb,jug\n", 4, 4)
		old := batchOf(first[0])

		// Both rows for a are drafted anew and come out as before, and one takes over the old second step.
		const rows = "new,jug\nb,jug\na,rope\na,rope\n"
		second := run(rows, 5, 5, "--reuse", old)
		same(t, "origins", []string{second[1].ReusedFrom, second[3].ReusedFrom, second[5].ReusedFrom + second[7].ReusedFrom}, []string{"", old + ".4", old + ".2"})
		costs(t, "a reused job", second[3].CostUSD, 0)
		same(t, "reused", r.Batch(batchOf(second[0])).Report.Reused, 3)

		r.Run("delete", old).Exits(ok)
		same(t, "output", r.Job(second[3].ID).FinalOutput, first[3].FinalOutput)
		r.Run("run", "#x", "--reuse", old).Exits(badInput).Says("there is no batch")
		same(t, "jobs", outcomes(run(rows, 0, 8, "--reuse", batchOf(second[0]), "--criteria", "Is polite.")), all(8, "approved/1"))
	})
}

func TestReuseKeepsWhatAPersonSaid(t *testing.T) {
	r := parallel(t)
	job := runJSON(r, needsPerson, "run", "#1", "--require-approval")[0]
	r.Run("run", "#2", "--reuse", "last").Exits(badInput).Says("not finished")
	r.Run("reject", job.ID, "--feedback", "Use British spelling").Exits(ok)
	r.Run("resume", "last").Exits(needsPerson)
	r.Run("approve", job.ID).Exits(ok)
	same(t, "jobs", outcomes(runJSON(r, ok, "run", "#1", "--require-approval", "--reuse", "last")), "approved/1")
	same(t, "calls", len(r.Calls()), 4)

	changed := []string{"run", "#1", "--require-approval", "--criteria", "Is polite.", "--reuse", "last"}
	held := runJSON(r, needsPerson, changed...)[0]
	holds(t, "the new review", r.Reviews()[2].Prompt, "draft 2 of #1", "Use British spelling")
	same(t, "the job of the same command", runJSON(r, needsPerson, changed...)[0].ID, held.ID)
	same(t, "calls in all", len(r.Calls()), 5)
}

func TestARunThatCouldReuseSaysSo(t *testing.T) {
	r := parallel(t)
	old := batchOf(runJSON(r, ok, "run", "-f", r.Tasks(2))[0])
	r.Run("run", "-f", r.Tasks(3)).Exits(ok).Says("2 of these jobs", "--reuse "+old)
	lacks(t, "stderr", r.Run("run", "#other").Exits(ok).Stderr, "--reuse")
}

func TestAnUnreviewedResultIsReviewedWhenReused(t *testing.T) {
	r := parallel(t)
	file := r.Tasks(60)
	old := batchOf(runJSON(r, ok, "run", "-f", file, "--spot-check", "20%")[0])
	unreviewed := 60 - len(r.Reviews())
	if unreviewed == 0 {
		t.Fatal("the spot check reviewed every job")
	}
	r.Run("run", "-f", file, "--reuse", old, "--dry-run").Exits(ok).Prints(fmt.Sprintf("and %d whose drafts", unreviewed))
	same(t, "jobs", outcomes(r.Jobs(reuseCosts(t, r, old, 0, unreviewed, "-f", file))), all(60, "approved/1"))
}

func TestADryRunSaysWhatIsReused(t *testing.T) {
	r := parallel(t)
	r.Run("run", "#1", "--dry-run", "--reuse", "last").Exits(badInput).Says("no batch")
	r.Run("run", "-f", r.Tasks(2)).Exits(ok)
	r.Run("run", "-f", r.Tasks(3), "--dry-run", "--reuse", "last").Exits(ok).Prints("2 with no call, and 0 whose")
	r.Run("run", "-f", r.Tasks(2), "--dry-run", "--reuse", "last").Exits(ok).Prints("roughly $0", "in about 0s")
	same(t, "batches", len(r.Batches()), 1)
}

func TestATrialNeverContinuesABatchThatWouldNotStop(t *testing.T) {
	r := parallel(t)
	file := r.Tasks(6)
	whole := r.Enqueue("-f", file, "--key", "k")
	r.Run("enqueue", "-f", file, "--key", "k", "--first", "2").Exits(badInput).Says(whole, "would not stop")
	for _, step := range []struct {
		first           string
		batches, drafts int
	}{{"2", 2, 2}, {"2", 2, 2}, {"1", 3, 3}} {
		r.Run("run", "-f", file, "--first", step.first).Exits(needsPerson)
		same(t, "batches and drafts", []int{len(r.Batches()), len(r.Drafts())}, []int{step.batches, step.drafts})
	}
	r.Run("run", "-f", file).Exits(ok)
	same(t, "batches and drafts in the end", []int{len(r.Batches()), len(r.Drafts())}, []int{3, 8})
}
