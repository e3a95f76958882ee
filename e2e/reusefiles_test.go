package e2e

import (
	"context"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

func TestReuseFollowsTheFilesOfAProject(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(func(_ context.Context, c rig.Call) scripted.Reply {
			if c.WantsVerdict {
				return c.Oblige()
			}
			return scripted.Reply{Text: c.Tag + "\n```\nwritten\n```\n"}
		})
		r.Staff()
		// The second step is not shown the output of the first, but it starts from its files.
		steps := r.WriteFile("steps.yaml", `{workspace: p, steps: [{task: "#a", output_files: [a]}, {task: "#b", output_files: [b]}]}`)
		run := func(drafts, reviews int, old []tasks.Job) []tasks.Job {
			t.Helper()
			args := []string{"run", "-f", steps}
			if old != nil {
				args = append(args, "--reuse", batchOf(old[0]))
			}
			drafts, reviews = drafts+len(r.Drafts()), reviews+len(r.Reviews())
			jobs := runJSON(r, ok, args...)
			same(t, "drafts and reviews", []int{len(r.Drafts()), len(r.Reviews())}, []int{drafts, reviews})
			same(t, "files", []map[string]string{jobs[0].Files, jobs[1].Files}, []map[string]string{{"a": "written\n"}, {"b": "written\n"}})
			return jobs
		}
		r.WriteFile("p/a", "old\n")
		jobs := run(0, 0, run(2, 2, nil))
		r.WriteFile("p/unseen", "new\n")
		jobs = run(0, 2, jobs)
		r.WriteFile("p/b", "old\n")
		jobs = run(1, 2, jobs)
		r.WriteFile("p/a", "edited\n")
		run(2, 2, jobs)
	})
}

func TestOnlyTheCommandLineNamesAWorkspaceElsewhere(t *testing.T) {
	r := parallel(t)
	r.WriteFile("p/a", "the text of a\n")
	outside := r.WriteFile("jobs/outside.yaml", "task: x\nworkspace: "+r.Path("p"))
	r.Run("run", "-f", outside, "--dry-run").Exits(badInput).Says("line 2", "leaves the task file's folder")
	file := r.WriteFile("jobs/task.yaml", "task: x\noutput_files: [a]\nfinal_check: exit 0")
	holds(t, "the preview", r.Run("run", "-f", file, "--workspace", "p", "--dry-run").Exits(ok).Stdout, "the text of a")
}
