package e2e

import (
	"context"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

var writeSamples = flag.String("write-samples", "", "write samples of the present format into this new `folder` of testdata")

// TestWriteSamples brings a store to a moment with every feature in use, kills its processes, and saves it.
func TestWriteSamples(t *testing.T) {
	if *writeSamples == "" {
		t.Skip("it runs with -write-samples")
	}
	needShell(t)
	folder := filepath.Join("testdata", *writeSamples)
	if err := os.Mkdir(folder, 0o755); err != nil {
		t.Fatalf("%v; a sample stands for what users have stored, and is never replaced", err)
	}
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		w := sampleWriter{Rig: r, t: t, stuck: rig.NewHold(t), ids: map[string]string{}}
		r.Script(w.answer)
		w.writeSettled()
		w.writeInFlight()
		w.writeUnserved()
		for name, batch := range format2 {
			same(t, name, outcomes(r.Jobs(w.ids[name])), batch.stored)
		}
		saveSample(t, r, folder)
	})
}

type sampleWriter struct {
	*rig.Rig
	t *testing.T
	// stuck holds the calls that are in flight when the processes are killed.
	stuck *rig.Hold
	ids   map[string]string
}

func (w sampleWriter) answer(ctx context.Context, c rig.Call) scripted.Reply {
	draft := "stored " + c.Draft()
	switch {
	case c.WantsVerdict && (c.Tag == "#spot-5" || c.Tag == "#review-1" || c.Tag == "#screened" && c.Nth == 2),
		!c.WantsVerdict && (slices.Contains([]string{"#new", "#file-top", "#step-7"}, c.Tag) || c.Tag == "#file-c" && c.Nth == 2):
		w.stuck.Wait(ctx)
	case c.WantsVerdict && c.Nth == 1 && (c.Tag == "#spot-4" || c.Tag == "#screened"):
		return scripted.Verdict(false, "Stored fault")
	case c.WantsVerdict || c.Tag == "#fails":
		return byTag(ctx, c)
	case c.Tag == "#file-b" || c.Tag == "#file-c":
		draft += " clash"
	}
	reply := forACent(c)
	reply.Text = inAskedForm(c, draft)
	return reply
}

func (w sampleWriter) submit(name, document string, flags ...string) string {
	w.t.Helper()
	w.ids[name] = w.Enqueue(append(flags, "--name", name, "-f", w.WriteFile(name+".yaml", document))...)
	return w.ids[name]
}

// reach waits until the batches are as the sample holds them.
func (w sampleWriter) reach(names ...string) {
	w.t.Helper()
	for _, name := range names {
		id, want := w.ids[name], format2[name].stored
		w.Await(id, name+" is "+want, func(tasks.Batch) bool { return outcomes(w.Jobs(id)) == want })
	}
}

// writeSettled stores what has finished or waits for a person.
func (w sampleWriter) writeSettled() {
	worker, reviewer := w.Fleet()
	source := w.submit("source", sourceSample, "--first", "1", "--key", "nightly")
	w.Finish(source, needsPerson)
	w.Run("resume", source).Exits(ok)

	for _, row := range []string{"a", "b"} {
		w.WriteFile(row+".pdf", samplePDF(row))
		w.WriteFile(row+".md", "Notes on "+row)
	}
	w.Finish(w.submit("trial", `
first: 1
task: "#data-{{id}}"
rows: [{id: a}, {id: b}]
attachments: ["{{id}}.pdf"]
context_files: ["{{id}}.md"]
output_schema: {type: object, properties: {text: {type: string}}, required: [text]}`), needsPerson)

	person := w.submit("person", `
defaults: {require_approval: true}
tasks: [{task: "#edited", check: test -s output.txt}, {task: "#returned"}]`)
	w.Finish(person, needsPerson)
	w.Run("approve", person+".1", "--file", w.WriteFile("edit.txt", "A stored edit")).Exits(ok)
	w.Run("approve", person+".2").Exits(ok)
	w.Finish(person, ok)
	w.Run("retry", person+".2", "--feedback", "Stored feedback").Exits(needsPerson)

	w.WriteFile("project/own.txt", "mine\n")
	project := w.submit("project", `
workspace: project
final_check: test "$(cat *.txt | grep -c clash)" -lt 2
steps:
  - {name: A, task: "#file-a", output_files: [a.txt], needs: []}
  - {name: B, task: "#file-b", output_files: [b.txt], needs: []}
  - {name: C, task: "#file-c", output_files: [c.txt], needs: [A]}
  - {name: D, task: "#file-d", output_files: [d.txt], needs: [C], check: test -s a.txt -a -s c.txt}`)
	w.Finish(project, ok)

	for _, process := range []*rig.Process{worker, reviewer} {
		process.Signal(syscall.SIGTERM)
		process.Wait()
	}
}

// writeInFlight stores what a killed fleet leaves behind.
func (w sampleWriter) writeInFlight() {
	w.submit("spot", "tasks:"+numbered("\n  - {task: '#spot-%d'}", 1, 20), "--spot-check", "20%", "--max-workers", "2")
	editRecords(w.t, w.Rig, func(rec *record) { rec.set("secret", "made-up-248") }) // This fixes the coins.
	down := newReceiver(w.t, http.StatusServiceUnavailable)
	worker := w.With(down.settings...).Serve("worker", "--concurrency", "8")
	reviewer := w.Serve("reviewer", "--concurrency", "2")
	w.reach("spot")

	// Its last steps are abridged, and it is wide enough for a summary.
	w.submit("long", "defaults: {review: false, system_prompt: "+longDefault+`}
steps:
  - {name: Approved, task: "#step-1", review: true, needs: []}
  - {name: Completed, task: "#step-2", needs: []}
  - {name: Rejected, task: "#poor", review: true, max_retries: 0, needs: []}
  - {name: Failed, task: "#fails", critical: true, needs: []}
  - {name: Skipped, task: "#step-5", needs: [Failed]}
  - {name: Held, task: "#step-6", require_approval: true, needs: []}
  - {name: Running, task: "#step-7", needs: [Approved, Completed, Rejected]}
  - {task: "#step-8", needs: [Approved, Completed, Rejected, Running]}
  - {task: "#step-9", needs: [Held, Running]}`+numbered("\n  - {task: '#step-%d'}", 10, 17), "--max-workers", "2")
	w.reach("long")

	// The reviewer's second slot is stuck from here on, so the next review stays queued.
	w.submit("review-1", `task: "#review-1"`, "--reviewer", rig.Strong)
	w.reach("review-1")
	w.submit("review-2", `task: "#review-2"`, "--reviewer", rig.Strong, "--review-effort", "low", "--priority", "low")
	w.submit("screen", `task: "#screened"`, "--screener", rig.Worker, "--reviewer", rig.Strong)

	w.submit("reuse", `tasks: [{task: "#same-1"}, {task: "#new"}, {task: "#same-2"}, {task: "#same-3", review_criteria: Stricter}]`,
		"--reuse", w.ids["source"], "--max-workers", "1")
	w.submit("layers", `
workspace: project
defaults: {review: false}
steps:
  - {task: "#file-base", output_file: base.txt}
  - {task: "#file-top", output_file: top.txt, check: grep stored base.txt && grep mine own.txt}`)
	w.Run("apply", w.ids["project"], "--send-back")
	// This worker has no key for openai, so those jobs are deferred.
	w.submit("deferred", "tasks:"+numbered("\n  - {task: '#deferred-%d', model: 'openai:small'}", 1, 3)+"\n  - {task: '#served'}", "--no-review")
	announced := w.submit("announced", `task: "#announced"`, "--no-review", "--label", "team=docs")
	w.reach("review-2", "screen", "reuse", "layers", "project", "deferred")
	down.awaitFinishOf(announced)

	w.stuck.Await(7)
	worker.Kill()
	reviewer.Kill()
}

// writeUnserved stores what no process has seen.
func (w sampleWriter) writeUnserved() {
	w.submit("shared", "defaults: {system_prompt: "+longDefault+"}\ntasks:"+numbered("\n  - {task: '#shared-%d'}", 1, 16),
		"--no-review", "--priority", "high", "--max-workers", "1")
}
