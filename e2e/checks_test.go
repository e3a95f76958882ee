//go:build unix

package e2e

import (
	"context"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

func TestAFailedCheckGoesBackWithoutAReviewAndEscalates(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Staff()
		jobs := runJSON(r, ok, "run", "-f", r.WriteFile("task.yaml", `
task: "#1"
escalate_to: strong
output_file: answer.txt
files: {hidden.txt: draft 3}
check: grep -q -f hidden.txt answer.txt || { echo "got $((6*7))" >&2; exit 9; }`))
		same(t, "jobs", outcomes(jobs), "approved/3")
		same(t, "the first exit code", jobs[0].History[0].Check.ExitCode, 9)
		same(t, "models", each(r.Drafts(), func(c rig.Call) string { return c.Model }), []string{rig.Worker, rig.Worker, rig.Strong})
		holds(t, "the retry", r.Drafts()[1].Prompt, "got 42", "draft 1 of #1")
		lacks(t, "the first prompt", r.Drafts()[0].Prompt, "draft 3", "hidden.txt")
		same(t, "reviews", len(r.Reviews()), 1)
		holds(t, "the review", r.Reviews()[0].Prompt, "passed")
	})
}

func TestARejectedJobKeepsItsBestDraft(t *testing.T) {
	r := parallel(t)
	r.Script(byTag)
	jobs := runJSON(r, unsuccessful, "run", "#poor", "--check", "grep -q 'draft 2' output.txt")
	same(t, "jobs", outcomes(jobs), "rejected/3")
	same(t, "final_output", jobs[0].FinalOutput, "draft 2 of #poor")
	same(t, "worker_output", jobs[0].WorkerOutput, "draft 3 of #poor")
}

func TestARepeatedDraftIsCheckedAndReviewedOnce(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(func(ctx context.Context, c rig.Call) scripted.Reply {
			if c.WantsVerdict {
				return byTag(ctx, c)
			}
			return scripted.Reply{Text: "Always this"}
		})
		r.Staff()
		jobs := runJSON(r, unsuccessful, "run", "#mends", "--check", "echo ran >> '"+r.Path("checks")+"'")
		same(t, "repeats", each(jobs[0].History, func(a tasks.Attempt) int { return a.RepeatOf }), []int{0, 1, 1})
		same(t, "checks", r.ReadFile("checks"), "ran\n")
		same(t, "reviews", len(r.Reviews()), 1)
		holds(t, "the third prompt", r.Drafts()[2].Prompt, "repeat", "Fault 1")
		same(t, "reviews saved", r.Batch(batchOf(jobs[0])).Report.SavedByRepeats, 2)
	})
}

func TestACheckIsBoundedAndSeesNoKey(t *testing.T) {
	r := parallel(t)
	jobs := runJSON(r, unsuccessful, "run", "--max-retries", "0", "-f", r.WriteFile("tasks.yaml", `
- {task: "#hangs", check: sleep 600, check_timeout: 1s}
- {task: "#shouts", check: "echo head; yes | head -c 1000000; echo tail; exit 1"}
- {task: "#peeks", check: "env; exit 1"}`))
	same(t, "jobs", outcomes(jobs), all(3, "rejected/1"))
	same(t, "timed out", jobs[0].History[0].Check.TimedOut, true)
	output := jobs[1].History[0].Check.Output
	holds(t, "long output", output, "head\n", "tail")
	if len(output) > 16<<10 {
		t.Errorf("%d bytes of output were kept", len(output))
	}
	lacks(t, "the check's environment", jobs[2].History[0].Check.Output, rig.Key, "REDRAFT_")
}

func TestChecksRunInBubblewrapByDefault(t *testing.T) {
	r := parallel(t).With("REDRAFT_SANDBOX")
	testenv.Need(t, "bwrap")
	private := r.Path(r.WriteFile("private.txt", "mine"))
	result := r.Run("run", "#1", "--no-review", "--check", "test -s output.txt && test ! -e '"+private+"' && test ! -e '"+r.DataDir+"/redraft.db'")
	if result.Code == badInput {
		testenv.Missing(t, result.Stderr) // Many containers forbid the namespaces.
	}
	result.Exits(ok)
}

func TestABrokenSandboxCostsNoAttempt(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		worker := r.With("REDRAFT_SANDBOX=" + r.Path("absent")).Serve("worker")
		worker.AwaitStderr("checks cannot run")
		id := r.Enqueue("#1", "--check", "true", "--no-review")
		same(t, "reason", r.Finish(id, needsPerson).ReasonCode, tasks.ReasonSandbox)
		same(t, "jobs", outcomes(r.Jobs(id)), "queued:check/1")
		r.Finish(r.Enqueue("#unchecked", "--no-review"), ok)

		worker.Kill()
		r.Serve("worker")
		r.Finish(id, ok)
		same(t, "drafts", len(r.Drafts("#1")), 1)
	})
}

func TestTheReportSaysWhatTheResultsTook(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r = r.With("REVIEWER_MODEL=judge", "REDRAFT_PRICES=small=1/2,judge=10/20")
		r.Script(func(ctx context.Context, c rig.Call) scripted.Reply {
			reply := byTag(ctx, c)
			reply.InputTokens, reply.OutputTokens = 1000, 500 // $0.002 a draft, and $0.02 a review.
			return reply
		})
		r.Staff()
		run := r.Run("run", "-f", r.WriteFile("tasks.yaml", `
- {task: "#first"}
- {task: "#mends"}
- {task: "#third", check: "grep -q 'draft 3' output.txt"}`)).Exits(ok)

		batch := r.Batches()[0]
		same(t, "approved at", batch.Report.ApprovedAt, []int{1, 1, 1})
		same(t, "saved by checks", batch.Report.SavedByChecks, 2)
		same(t, "calls by model", each(batch.Report.Models, func(m tasks.ModelUsage) int { return m.Calls }), []int{6, 4})
		same(t, "tokens", batch.Tokens, tasks.Tokens{Input: 10_000, Output: 5000})
		costs(t, "the batch", batch.CostUSD, 0.092)
		costs(t, "each result", batch.Report.CostPerApprovedUSD, 0.092/3)
		costs(t, "the reviewer alone", batch.Report.ReviewerAloneUSD, 0.06)
		costs(t, "the second job", r.Job(batch.ID+".2").CostUSD, 0.044)

		lines := []string{"1 at attempt 3", "2 reviews by checks", "judge", "Estimate", "cost more"}
		run.Says(lines...)
		r.Run("status", batch.ID).Exits(ok).Prints(lines...)
	})
}
