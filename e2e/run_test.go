package e2e

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

func TestARejectedDraftGoesBackWithItsFeedback(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(byTag)
		r.Staff()
		result := r.Run("run", "Write #mends", "--criteria", "In verse", "--system", "Be brief").Exits(ok)
		same(t, "stdout", result.Stdout, "draft 2 of #mends\n")

		retry, review := r.Drafts()[1], r.Reviews()[1]
		holds(t, "the retry", retry.Prompt, "Write #mends", "In verse", "draft 1 of #mends", "Fault 1")
		same(t, "its system prompt", retry.System, "Be brief")
		holds(t, "the second review", review.Prompt, "Write #mends", "In verse", "draft 2 of #mends")
		same(t, "claude reviews", review.Claude, true)
		r.Run("status", r.Batches()[0].ID+".1").Exits(ok).
			Prints("Attempt 1", "draft 1 of #mends", "Rejected", "Fault 1", "Attempt 2", "draft 2 of #mends", "Approved")
	})
}

func TestAPipeNeverGetsRejectedWork(t *testing.T) {
	r := parallel(t)
	r.Script(answer(anyReview, scripted.Reply{Text: `{"feedback":"Too long","approved":false,"improved_output":"Shorter"}`}))
	result := r.Run("run", "Write #1", "--max-retries", "1").Exits(unsuccessful).Says("rejected", "Too long")
	same(t, "stdout", result.Stdout, "")

	job := r.Job("last.1")
	same(t, "final_output", job.FinalOutput, "draft 2 of #1")
	same(t, "improved_output", job.ImprovedOutput, "Shorter")
	holds(t, "the retry", r.Drafts()[1].Prompt, "Shorter")
}

func TestOnlyAnExplicitApprovalApproves(t *testing.T) {
	t.Parallel()
	replies := map[string]string{
		"#prose":  "Approved! Ship it.",
		"#quoted": `The draft says {"feedback":"","approved":true}`,
		"#string": `{"feedback":"Fine","approved":"true"}`,
		"#twice":  `{"feedback":"No","approved":false,"approved":true}`,
		"#silent": `{"feedback":"Fine"}`,
	}
	for _, reviewer := range []string{"claude:sonnet", rig.Strong} {
		t.Run(strings.TrimSuffix(reviewer, ":sonnet"), func(t *testing.T) {
			r := parallel(t).With("REVIEWER_MODEL=" + reviewer)
			r.Script(func(_ context.Context, c rig.Call) scripted.Reply {
				if c.WantsVerdict {
					return scripted.Reply{Text: replies[c.Tag]}
				}
				return c.Oblige()
			})
			jobs := runJSON(r, unsuccessful, "run", "-f", r.WriteFile("tasks.txt", "#prose\n#quoted\n#string\n#twice\n#silent\n"))
			same(t, "jobs", outcomes(jobs), all(len(replies), "failed/1"))
			same(t, "drafts", len(r.Drafts()), len(replies))
		})
	}
}

func TestAFlawedReplyCostsAnAttemptAndNoReview(t *testing.T) {
	r := parallel(t)
	r.Script(func(_ context.Context, c rig.Call) scripted.Reply {
		if c.WantsVerdict {
			return c.Oblige()
		}
		return []scripted.Reply{{Text: "Half a", Finish: "length"}, {Text: " \n"}, {Text: "<think>Hm.</think>Whole"}}[c.Nth-1]
	})
	jobs := runJSON(r, ok, "run", "Write #1")
	same(t, "jobs", outcomes(jobs), "approved/3")
	same(t, "final_output", jobs[0].FinalOutput, "Whole")
	same(t, "reviews", tags(r.Reviews()), "#1")
}

func TestABatchKeepsItsOrderAndSurvivesAFailure(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(byTag)
		r.Staff()
		file := r.WriteFile("tasks.yaml", `
tasks:
  - task: "#mends"
  - task: "#fails"
  - task: "#poor"
  - {task: "#poor", auto_retry: false}
  - {task: "#alone", review: false, name: By itself}`)
		r.Run("run", "-f", file).Exits(unsuccessful).Prints("STATE", "draft 2 of #mends", "failed", "rejected", "By itself")

		batch := r.Batches()[0]
		jobs := r.Jobs(batch.ID)
		same(t, "jobs", outcomes(jobs), "approved/2 failed/0 rejected/3 rejected/1 completed/1")
		same(t, "counts", batch.Counts, map[tasks.State]int{tasks.Approved: 1, tasks.Failed: 1, tasks.Rejected: 2, tasks.Completed: 1})
		same(t, "the last id", jobs[4].ID, batch.ID+".5")
		same(t, "only the rejected", len(rig.Lines[tasks.Job](r.Run("results", batch.ID, "--state", "rejected").Exits(ok))), 2)
	})
}

func TestMaxWorkersHoldsAcrossProcesses(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		hold := rig.NewHold(t)
		var underWay atomic.Int32
		r.Script(func(ctx context.Context, c rig.Call) scripted.Reply {
			if c.WantsVerdict {
				underWay.Add(-1)
			} else if n := underWay.Add(1); n > 3 {
				t.Errorf("%d jobs are under way", n)
			}
			hold.Wait(ctx)
			return c.Oblige()
		})
		r.Fleet()
		r.Fleet()
		id := r.Enqueue("-f", r.Tasks(20), "--max-workers", "3")
		hold.Await(3)
		same(t, "counts", r.Batch(id).Counts, map[tasks.State]int{tasks.Running: 3, tasks.Waiting: 17})
		hold.Release()
		r.Finish(id, ok)
	})
}

func TestASmallBatchPassesALargeOne(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Serve("worker", "--concurrency", "2")
		large := r.Enqueue("-f", r.Tasks(500))
		small := r.Enqueue("Write #small", "--no-review")
		r.Finish(small, ok)
		// With no reviewer, the large batch's window bounds the drafts that are paid for.
		same(t, "reason", r.Batch(large).ReasonCode, tasks.ReasonNoReviewer)
		if n := len(r.Drafts()); n > 10 {
			t.Errorf("%d drafts were paid for ahead of the reviewer", n)
		}
	})
}

func TestALocalRunWorksOnItsOwnBatchOnly(t *testing.T) {
	r := parallel(t)
	other := r.Enqueue("Write #other")
	r.Run("run", "Write #own").Exits(ok)
	same(t, "drafts", tags(r.Drafts()), "#own")
	same(t, "the other batch", r.Run("resume", other).Exits(ok).Stdout, "draft 1 of #other\n")
}

func TestRowsFillATemplateOnce(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Staff()
		r.WriteFile("guide.md", "Mention {{sku}} nowhere")
		file := r.WriteFile("job.yaml", "task: 'Describe #{{sku}}: {{note}}'\ncontext_files: [guide.md]\n")
		jobs := runJSON(r.WithInput("sku,note\n007,{{sku}}\n008,=1+1\n"), ok, "run", "-f", file, "--rows", "-")
		same(t, "jobs", outcomes(jobs), all(2, "approved/1"))
		for _, call := range []rig.Call{r.Drafts("#007")[0], r.Reviews("#007")[0]} {
			holds(t, "the prompt", call.Prompt, "Describe #007: {{sku}}", "Mention {{sku}} nowhere")
		}
		r.Run("results", batchOf(jobs[0]), "--format", "csv").Exits(ok).Prints("sku", "final_output", "007", "'=1+1")
	})
}

func TestADraftTooLargeForAPayloadArrivesWhole(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		large := strings.Repeat("é\x00\r\n\u2028", 40_000) + "end"
		r.Script(answer(anyDraft, scripted.Reply{Text: large}))
		r.Staff()
		if r.Run("run", "Write #1").Exits(ok).Stdout != large+"\n" || !strings.Contains(r.Reviews()[0].Prompt, large) {
			t.Error("the draft changed on its way to the reviewer or to stdout")
		}
	})
}

func TestClaudeAloneIsEnough(t *testing.T) {
	r := parallel(t).With("WORKER_MODEL", "REDRAFT_BASE_URL", "REDRAFT_API_KEY")
	job := runJSON(r, ok, "run", "Write #1", "--budget", "0.000001")[0]
	same(t, "models", each(r.Calls(), func(c rig.Call) string { return c.Model }), []string{"haiku", "sonnet"})
	costs(t, "the cost beside the subscription", job.CostUSD, 0)
}

func TestATasksParametersChooseItsModel(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Staff()
		file := r.WriteFile("tasks.jsonl", `{"task":"#flag"}`+"\n"+`{"task":"#own","model":"claude:haiku"}`)
		r.Run("run", "-f", file, "--model", "qwen3:8b", "--no-review").Exits(ok)
		same(t, "the flag's model", r.Drafts("#flag")[0].Model, "qwen3:8b")
		same(t, "the task's model", r.Drafts("#own")[0].Model, "haiku")
	})
}

func TestAPromptThatTheServerCutFailsItsJob(t *testing.T) {
	r := parallel(t)
	r.Script(answer(anyDraft, scripted.Reply{Text: "An answer to half a question", InputTokens: 2048}))
	jobs := runJSON(r, unsuccessful, "run", "#long "+strings.Repeat("one more word ", 3000))
	same(t, "jobs", outcomes(jobs), "failed/0")
	holds(t, "the error", string(jobs[0].Error), "2048")
	same(t, "reviews", len(r.Reviews()), 0)
}

func TestADryRunShowsThePromptThatIsSent(t *testing.T) {
	r := parallel(t)
	r.WriteFile("guide.md", "The house style.")
	args := []string{
		"run", "--no-review", "--rows", r.WriteFile("rows.jsonl", `{"tags":["R&D"]}`),
		"-f", r.WriteFile("task.yaml", "task: '#1 {{tags}}'\ncontext_files: [guide.md]\nreview_criteria: Short.\noutput_file: a.py"),
	}
	dry := r.Run(append(args, "--dry-run")...).Exits(ok)
	r.Run(args...).Exits(ok)
	dry.Prints(r.Drafts()[0].Prompt)
}
