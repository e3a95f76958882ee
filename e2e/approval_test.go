package e2e

import (
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

func TestAPersonHasTheLastWord(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Staff()
		paused := r.Run("run", "Write #1", "--require-approval", "--max-retries", "0", "--out", "out").Exits(needsPerson)
		batch := r.Batches()[0]
		job := batch.ID + ".1"
		paused.Says("redraft approve " + job)
		same(t, "stdout", paused.Stdout, "")
		same(t, "files", files(t, r.Path("out")), map[string]string{})
		same(t, "reason", batch.ReasonCode, tasks.ReasonApproval)
		same(t, "approved while held", r.Job(job).Approved, false)

		r.Run("reject", job, "--feedback", " ").Exits(badInput)
		r.Run("reject", job, "--feedback", "Use British spelling", "--attempt", "1").Exits(ok)
		same(t, "jobs", outcomes(runJSON(r, needsPerson, "resume", batch.ID)), "held/2")
		holds(t, "the retry", r.Drafts()[1].Prompt, "draft 1 of #1", "Use British spelling")

		r.Run("approve", job, "--attempt", "1").Exits(cannotWork).Says("attempt 2")
		r.Run("approve", job, "--digest", r.Job(job).History[0].Digest).Exits(cannotWork).Says("another text")
		r.Run("approve", job, "--digest", "").Exits(badInput)
		r.Run("approve", job, "--attempt", "2", "--digest", r.Job(job).History[1].Digest[:8]).Exits(ok)
		r.Run("reject", job, "--feedback", "Too late").Exits(cannotWork).Says("approved")
		same(t, "output", r.Run("resume", batch.ID).Exits(ok).Stdout, "draft 2 of #1\n")
		r.Run("status", job).Exits(ok).Prints("Rejected by a person", "Approved by a person")
	})
}

func TestHeldJobsLeaveTheWindow(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Staff()
		jobs := runJSON(r, needsPerson, "run", "-f", r.Tasks(4), "--require-approval", "--max-workers", "1")
		same(t, "jobs", outcomes(jobs), all(4, "held/1"))
		id := batchOf(jobs[0])
		r.Run("approve", id).Exits(badInput).Says(id + ".1")
		r.Run("approve", id+".2").Exits(ok)
		r.Run("cancel", id).Exits(ok)
		r.Run("approve", id+".3").Exits(cannotWork)
		same(t, "jobs", outcomes(r.Jobs(id)), "cancelled/1 approved/1 cancelled/1 cancelled/1")
		same(t, "retried jobs", outcomes(runJSON(r, needsPerson, "retry", id)), "held/1 approved/1 held/1 held/1")
		same(t, "calls", len(r.Calls()), 8)
	})
}

func TestAStepWaitsForTheApprovalOfTheOneBefore(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Fleet()
		id := r.Enqueue("-f", r.WriteFile("steps.yaml", `
steps:
  - {task: "#plan", require_approval: true, review: false}
  - {task: "#build", use_previous_output: true}`))
		r.Finish(id, needsPerson)
		same(t, "jobs", outcomes(r.Jobs(id)), "held/1 waiting/0")
		r.Run("approve", id+".1").Exits(ok)
		r.Finish(id, ok)
		holds(t, "the second prompt", r.Drafts("#build")[0].Prompt, "draft 1 of #plan")
	})
}

func TestARepeatOfWhatAPersonRejectedIsNeverApprovedWithoutThem(t *testing.T) {
	r := parallel(t)
	r.Script(answer(anyDraft, scripted.Reply{Text: "Always this"}))
	r.Run("run", "Write #1", "--require-approval").Exits(needsPerson)
	r.Run("reject", "last.1", "--feedback", "Not that").Exits(ok)
	same(t, "jobs", outcomes(runJSON(r, needsPerson, "resume", "last")), "held/2")
	same(t, "reviews, the second with the feedback", len(r.Reviews()), 2)
}
