package e2e

import (
	"maps"
	"slices"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/tasks"
)

func TestAnEditIsCheckedAndReachesLaterSteps(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		needShell(t)
		r.Staff()
		r.Script(byTag)
		steps := r.WriteFile("steps.yaml", `
steps:
  - {task: "#poor", max_retries: 0, check: "! grep forbidden output.txt"}
  - {task: "#build", use_previous_output: true}`)
		id := batchOf(runJSON(r, unsuccessful, "run", "-f", steps)[0])
		r.Run("results", id, "--out", "out", "--drafts").Exits(ok).Says("1 of them not approved")
		same(t, "the rejected draft", r.ReadFile("out/1.txt"), "draft 1 of #poor")

		r.Run("approve", id+".1", "--file", r.WriteFile("blank.txt", "\ufeff\r\n")).Exits(badInput).Says("empty")
		r.Run("approve", id+".1", "--file", r.WriteFile("word.docx", "PK\x03\x04\x00\x00\x08\x00\xff")).Exits(badInput).Says("word.docx")
		r.WithInput("A forbidden word.").Run("approve", id+".1", "--file", "-") // A fleet may have checked it already.
		jobs := runJSON(r, needsPerson, "resume", id)
		same(t, "jobs", outcomes(jobs), "held/2 waiting/1")
		holds(t, "the feedback", jobs[0].Feedback, "A forbidden word.")
		r.Run("approve", id+".1").Exits(cannotWork).Says("did not pass")
		r.Run("approve", id, "--all").Exits(cannotWork).Says("Approved 0 of 1")

		r.Run("approve", id+".1", "--file", r.WriteFile("utf16.txt", "\xff\xfeM\x00y\x00\r\x00\n\x00o\x00w\x00n\x00")).Exits(ok)
		jobs = runJSON(r, ok, "resume", id)
		same(t, "jobs", outcomes(jobs), "approved/3 approved/2")
		same(t, "the output", jobs[0].FinalOutput, "My\nown")
		same(t, "the edit's model", jobs[0].History[2].Model, tasks.Person)
		same(t, "the edit's verdict", jobs[0].History[2].Verdict, nil)
		holds(t, "the later step", r.Drafts("#build")[1].Prompt, "My\nown")

		again := runJSON(r, ok, "run", "-f", steps, "--reuse", id)
		same(t, "the reused output", again[0].FinalOutput, "My\nown")
		same(t, "calls", len(r.Calls()), 6)
	})
}

func TestTheEditorsTextIsNeverLost(t *testing.T) {
	needShell(t)
	r := parallel(t)
	scratch := t.TempDir()
	r = r.With("TMPDIR=" + scratch)
	r.Run("run", "Write #1", "--require-approval").Exits(needsPerson).Says("--edit")
	r.With("EDITOR=true").Run("approve", "last.1", "--edit").Exits(cannotWork).Says("did not save")
	r.With("EDITOR=false").Run("approve", "last.1", "--edit").Exits(cannotWork).Says("editor failed")
	same(t, "files left", files(t, scratch), map[string]string{})

	script := r.WriteFile("my editor.sh", `echo " $1$REDRAFT_API_KEY" >> "$2"`)
	editing := r.With("EDITOR=false", "VISUAL=sh '"+script+"' mended")
	editing.Run("approve", "last.1", "--edit", "--attempt", "2").Exits(cannotWork).Says("kept in " + scratch)
	same(t, "the kept text", slices.Collect(maps.Values(files(t, scratch))), []string{"draft 1 of #1 mended\n"})
	editing.Run("approve", "last.1", "--edit").Exits(ok)
	same(t, "the output", r.Job("last.1").FinalOutput, "draft 1 of #1 mended")
}

func TestApproveAllAndSecondThoughts(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Staff()
		id := batchOf(runJSON(r, needsPerson, "run", "-f", r.WriteFile("steps.yaml", `
steps:
  - {task: "#plan", require_approval: true}
  - {task: "#write", use_previous_output: true}
  - {task: "#polish", use_previous_output: true}`))[0])
		r.Run("approve", id+".1", "--all").Exits(badInput).Says("is a job")
		r.Run("retry", id+".1", "--feedback", "No.").Exits(cannotWork).Says("redraft reject")
		r.Run("approve", id, "--all").Exits(ok).Says("Approved 1 of 1")
		r.Run("resume", id).Exits(ok)

		r.Run("retry", id, "--feedback", "Say Sie.").Exits(badInput)
		r.Run("retry", id+".2", "--feedback", "").Exits(badInput)
		r.Run("retry", id+".2", "--feedback", "Say Sie.").Exits(ok).Prints("draft 2 of #write")
		same(t, "jobs", outcomes(r.Jobs(id)), "approved/1 approved/2 approved/2")
		holds(t, "the worker's prompt", r.Drafts("#write")[1].Prompt, "Say Sie.", "draft 1 of #write")
		holds(t, "the reviewer's prompt", r.Reviews("#write")[1].Prompt, "Say Sie.")
	})
}
