package e2e

import (
	"context"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

func TestStepsFanOutAndJoinForEachRow(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		hold := r.Hold(func(c rig.Call) bool { return c.Tag == "#left-a" || c.Tag == "#right-a" })
		r.Fleet()
		id := r.Enqueue("--rows", r.WriteFile("rows.csv", "row\na\nb\n"), "-f", r.WriteFile("steps.yaml", `
steps:
  - {name: Plan, task: "#plan-{{row}}"}
  - {name: Left, task: "#left-{{row}}", needs: [Plan]}
  - {name: Right, task: "#right-{{row}}", needs: [Plan]}
  - {name: Join, task: "#join-{{row}}", needs: [Left, Right]}`))
		hold.Await(2)
		r.AwaitCount(id, 5, tasks.Approved)
		same(t, "jobs", outcomes(r.Jobs(id)), "approved/1 running:generate/0 running:generate/0 waiting/0 "+all(4, "approved/1"))
		hold.Release()
		r.Finish(id, ok)

		for _, call := range []rig.Call{r.Drafts("#join-a")[0], r.Reviews("#join-a")[0]} {
			holds(t, "the join's prompt", call.Prompt, "draft 1 of #left-a", "draft 1 of #right-a")
			lacks(t, "the join's prompt", call.Prompt, "#plan", "#left-b")
		}
		last := r.Job(id + ".8")
		same(t, "step", last.Step, 4)
		same(t, "step_name", last.StepName, "Join")
	})
}

func TestRetryRunsAFailedStepAndWhatItSkipped(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(answer(func(c rig.Call) bool { return c.Tag == "#second" && firstReview(c) }, filtered))
		r.Staff()
		jobs := runJSON(r, unsuccessful, "run", "-f", r.WriteFile("steps.yaml", `
steps:
  - {task: "#first"}
  - {task: "#second", use_previous_output: true}
  - {task: "#third", use_previous_output: true}
  - {task: "#unrelated"}`))
		same(t, "jobs", outcomes(jobs), "approved/1 failed/1 skipped/0 approved/1")
		holds(t, "why it was skipped", string(jobs[2].Error), "step 2")

		same(t, "retried jobs", outcomes(runJSON(r, ok, "retry", batchOf(jobs[0]))), all(4, "approved/1"))
		same(t, "drafts", tags(r.Drafts()), "#first #second #third #unrelated")
		holds(t, "the third prompt", r.Drafts("#third")[0].Prompt, "draft 1 of #second")
	})
}

func TestACriticalStepSkipsAllThatWaitsForIt(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(byTag)
		r.Staff()
		jobs := runJSON(r, unsuccessful, "run", "--max-retries", "0", "-f", r.WriteFile("steps.yaml", `
steps:
  - {task: "#mends", critical: true}
  - {task: "#next"}
  - {task: "#last"}
  - {task: "#free", needs: []}`))
		same(t, "jobs", outcomes(jobs), "rejected/1 skipped/0 skipped/0 approved/1")
		id := batchOf(jobs[0])
		same(t, "after a plain retry", outcomes(runJSON(r, unsuccessful, "retry", id)), outcomes(jobs))
		same(t, "after --rejected", outcomes(runJSON(r, ok, "retry", id, "--rejected")), "approved/2 "+all(3, "approved/1"))
	})
}

const chain = `
steps:
  - {task: "#mends", max_retries: 0}
  - {task: "#user", use_previous_output: true}
  - {task: "#its-user", use_previous_output: true}
  - {task: "#bystander"}`

func TestStepsThatUsedARetriedOutputRunAgain(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(byTag)
		r.Staff()
		jobs := runJSON(r, unsuccessful, "run", "-f", r.WriteFile("steps.yaml", chain))
		same(t, "jobs", outcomes(jobs), "rejected/1 "+all(3, "approved/1"))
		holds(t, "the prompt after a rejected step", r.Drafts("#user")[0].Prompt, "draft 1 of #mends", "rejected")

		jobs = runJSON(r, ok, "retry", batchOf(jobs[0]), "--rejected")
		same(t, "outputs", each(jobs, func(j tasks.Job) string { return j.FinalOutput }),
			[]string{"draft 2 of #mends", "draft 2 of #user", "draft 2 of #its-user", "draft 1 of #bystander"})
		holds(t, "the retried prompt", r.Drafts("#mends")[1].Prompt, "Fault 1")
		again := r.Drafts("#user")[1].Prompt
		holds(t, "the next step's prompt", again, "draft 2 of #mends")
		lacks(t, "the next step's prompt", again, "draft 1 of", "rejected")
	})
}

func TestAStepInFlightStartsAnewWhenItsInputIsRetried(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		stale := rig.NewHold(t)
		r.Script(func(ctx context.Context, c rig.Call) scripted.Reply {
			if c.Tag == "#user" && firstDraft(c) {
				stale.Wait(ctx)
			} else if c.Tag == "#user" {
				stale.Release() // The stale reply comes just as the job waits for a draft again.
			}
			return byTag(ctx, c)
		})
		r.Fleet()
		id := r.Enqueue("-f", r.WriteFile("steps.yaml", chain))
		stale.Await(1)
		r.Run("retry", id+".1").Exits(cannotWork).Says("--rejected")
		same(t, "the one job", r.Run("retry", id+".1", "--rejected").Exits(ok).Stdout, "draft 2 of #mends\n")
		r.Finish(id, ok)
		same(t, "the next step's output", r.Job(id+".2").FinalOutput, "draft 2 of #user")
	})
}
