package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

var writeSamples = flag.Bool("write-samples", false, "write testdata/formatN for the present format, unless it exists")

func needShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the samples' checks are for a POSIX shell")
	}
}

const finishedSample = `
name: finished
steps:
  - {task: "#mends"}
  - {task: "#poor", auto_retry: false}
  - {task: "#alone", review: false}
  - {task: "#fails", critical: true}
  - {task: "#skipped"}`

// TestWriteSamples brings a store to a moment with jobs in every state and stage, kills its
// processes, and saves it.
func TestWriteSamples(t *testing.T) {
	if !*writeSamples {
		t.Skip("it runs with -write-samples")
	}
	needShell(t)
	folder := filepath.Join("testdata", fmt.Sprint("format", ledger.Format))
	testenv.Must(t, os.MkdirAll("testdata", 0o755))
	if err := os.Mkdir(folder, 0o755); err != nil {
		t.Fatalf("%v; a sample stands for what users have stored, and is never replaced", err)
	}
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		stuck := rig.NewHold(t)
		r.Script(sampleScript(stuck))
		// With one slot a stage, a stuck job keeps the next one queued. This grep never ends.
		testenv.Must(t, os.Chmod(r.Path(r.WriteFile("bin/grep", "#!/bin/sh\nsleep 600\n")), 0o700))
		narrow := r.With("GOMAXPROCS=1", "PATH="+r.Path("bin")+":/usr/bin:/bin")
		worker, reviewer := narrow.Serve("worker", "--concurrency", "1"), r.Serve("reviewer", "--concurrency", "1")
		fillSample(t, r, stuck)
		worker.Kill()
		reviewer.Kill()
		for _, batch := range r.Batches() {
			same(t, batch.Name, outcomes(r.Jobs(batch.ID)), format1[batch.Name].stored)
		}
		saveSample(t, r, folder)
	})
}

func sampleScript(stuck *rig.Hold) rig.Script {
	return func(ctx context.Context, c rig.Call) scripted.Reply {
		switch {
		case c.WantsVerdict && slices.Contains([]string{"#cancelled", "#text-b"}, c.Tag), c.Tag == "#redraft" && c.Nth == 2:
			stuck.Wait(ctx)
		case !c.WantsVerdict && c.Tag != "#fails":
			reply := forACent(c)
			reply.Text = "stored " + reply.Text
			return reply
		}
		return byTag(ctx, c)
	}
}

func fillSample(t *testing.T, r *rig.Rig, stuck *rig.Hold) {
	submit := func(name, document string, flags ...string) string {
		return r.Enqueue(append(flags, "-f", r.WriteFile(name+".yaml", "name: "+name+"\n"+document))...)
	}
	reach := func(id, want string) {
		t.Helper()
		r.Await(id, want, func(tasks.Batch) bool { return outcomes(r.Jobs(id)) == want })
	}
	r.Finish(r.Enqueue("-f", r.WriteFile("finished.yaml", finishedSample), "--key", "nightly"), unsuccessful)
	r.Finish(submit("held", `tasks: [{task: "#held", require_approval: true}]`), needsPerson)
	r.Finish(submit("budget", `tasks: [{task: "#budget-1"}, {task: "#budget-2"}, {task: "#budget-3"}]`,
		"--no-review", "--budget", "0.01", "--max-workers", "1"), needsPerson)

	cancelled := submit("cancelled", `tasks: [{task: "#cancelled"}]`)
	stuck.Await(1)
	r.Run("cancel", cancelled).Exits(ok)
	stuck.Await(0)

	redraft := submit("redraft", `tasks: [{task: "#redraft", require_approval: true}]`)
	r.Finish(redraft, needsPerson)

	r.WriteFile("style.md", "House style")
	reach(submit("rows", `
defaults: {context_files: [style.md]}
steps:
  - {name: Outline, task: "#outline-{{id}} for {{city}}"}
  - {name: Text, task: "#text-{{id}}", use_previous_output: true}`,
		"--rows", r.WriteFile("rows.csv", "id,city\na,Lima\nb,Oslo\nc,Évora\n"), "--max-workers", "1"), format1["rows"].stored)
	reach(submit("review", `tasks: [{task: "#review"}]`), format1["review"].stored)
	for _, n := range []string{"1", "2"} {
		name := "check-" + n
		reach(submit(name, `tasks: [{task: "#`+name+`", files: {word: draft}, check: grep -q -f word output.txt}]`), format1[name].stored)
	}
	r.Run("reject", redraft+".1", "--feedback", "Stored feedback").Exits(ok)
	stuck.Await(2)
	reach(submit("draft", `tasks: [{task: "#draft"}]`), format1["draft"].stored)
}
