//go:build unix

package e2e

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
)

// The first drafts of #b and #c clash, and every draft of #never fails the final check.
const clashingSteps = `
workspace: project
final_check: test "$(cat *.txt | grep -c clash)" -lt 2 && ! grep never *.txt
steps:
  - {name: A, task: "#a", output_file: a.txt, needs: []}
  - {name: B, task: "#b", output_file: b.txt, needs: []}
  - {name: C, task: "#c", output_file: c.txt, needs: [A]}
  - {name: D, task: "#d", output_file: d.txt, needs: [C]}
  - {name: Never, task: "#never", output_file: e.txt, needs: [], max_retries: 1}
  - {name: Poor, task: "#poor", output_file: f.txt, needs: [], max_retries: 0}
  - {name: OnPoor, task: "#g", output_file: g.txt, needs: [Poor]}`

func TestApplyWritesWhatHoldsTogetherAndSendsBackTheRest(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(func(ctx context.Context, c rig.Call) scripted.Reply {
			if c.WantsVerdict {
				return byTag(ctx, c)
			}
			text := c.Draft()
			if c.Nth == 1 && (c.Tag == "#b" || c.Tag == "#c") {
				text = "clash"
			}
			return scripted.Reply{Text: fmt.Sprintf("```\n%s\n```", text)}
		})
		r.Staff()
		r.Run("run", "#x", "--apply").Exits(badInput).Says("--workspace")
		r.WriteFile("project/own.txt", "mine\n")
		id := batchOf(runJSON(r, unsuccessful, "run", "-f", r.WriteFile("steps.yaml", clashingSteps))[0])
		written := func() []string {
			entries, err := os.ReadDir(r.Path("project"))
			testenv.Must(t, err)
			return each(entries, os.DirEntry.Name)
		}

		r.Run("apply", id, "--dry-run").Exits(unsuccessful).Prints("+draft 1 of #a")
		same(t, "files after a dry run", written(), []string{"own.txt"})
		r.Run("apply", id).Exits(unsuccessful).Says(id+".3", "c.txt", id+".4", id+".5", id+".7")
		same(t, "files", written(), []string{"a.txt", "b.txt", "own.txt"})

		jobs := runJSON(r, unsuccessful, "resume", id, "--apply")
		same(t, "jobs", outcomes(jobs), "approved/1 approved/1 approved/2 approved/2 approved/2 rejected/1 approved/1")
		same(t, "files after sending back", written(), []string{"a.txt", "b.txt", "c.txt", "d.txt", "own.txt"})
		holds(t, "the second prompt", r.Drafts("#c")[1].Prompt, "final check")

		testenv.Must(t, os.Remove(r.Path("project/d.txt")))
		r.Run("apply", id+".4").Exits(ok).Says("undone", "--again")
		r.Run("apply", id+".4", "--again").Exits(ok)
		holds(t, "the file that was put back", r.ReadFile("project/d.txt"), "draft 2 of #d")
		r.Run("apply", id+".1", "--to", "copy").Exits(ok)
		holds(t, "the file in another folder", r.ReadFile("copy/a.txt"), "draft 1 of #a")
	})
}

func TestADryRunBelowTheTopOfARepositoryNamesTheOptionForGit(t *testing.T) {
	rig.OnBothBackEnds(t, func(_ *testing.T, r *rig.Rig) {
		r.Script(func(context.Context, rig.Call) scripted.Reply { return scripted.Reply{Text: "```\nnew\n```"} })
		r.Staff()
		r.WriteFile("top/.git/HEAD", "")
		r.WriteFile("top/my part/own.txt", "mine\n")
		id := batchOf(runJSON(r, ok, "run", "#a", "--no-review", "--workspace", "top/my part", "--output-file", "a.txt")[0])
		r.Run("apply", id, "--dry-run").Exits(ok).Says("git apply --directory='my part'")
	})
}
