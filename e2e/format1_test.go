package e2e

import (
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/tasks"
)

// The batches of the first release's samples, by name.
var format1 = map[string]struct{ stored, finished string }{
	"finished":  {"approved/2 rejected/1 completed/1 failed/0 skipped/0", "approved/2 rejected/1 completed/1 failed/0 skipped/0"},
	"cancelled": {"cancelled/1", "approved/1"},
	"held":      {"held/1", "approved/1"},
	"budget":    {"completed/1 queued:generate/0 waiting/0", all(3, "completed/1")},
	"rows":      {"approved/1 approved/1 approved/1 running:review/1 waiting/0 waiting/0", all(6, "approved/1")},
	"review":    {"queued:review/1", "approved/1"},
	"check-1":   {"running:check/1", "approved/1"},
	"check-2":   {"queued:check/1", "approved/1"},
	"redraft":   {"running:generate/1", "held/2"},
	"draft":     {"queued:generate/0", "approved/1"},
}

// The batch "finished" was submitted from this file.
const finishedSample = `
name: finished
steps:
  - {task: "#mends"}
  - {task: "#poor", auto_retry: false}
  - {task: "#alone", review: false}
  - {task: "#fails", critical: true}
  - {task: "#skipped"}`

// Every release must open the samples and finish their jobs. Never write them again to make this pass.
func TestFormat1IsOpenedAndFinished(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		needShell(t)
		loadSample(t, r, "format1")
		ids := map[string]string{}
		for _, batch := range r.Batches() {
			ids[batch.Name] = batch.ID
			same(t, "stored jobs of "+batch.Name, outcomes(r.Jobs(batch.ID)), format1[batch.Name].stored)
		}
		same(t, "batches", len(ids), len(format1))
		same(t, "the batch of the key", r.Enqueue("-f", r.WriteFile("finished.yaml", finishedSample), "--key", "nightly"), ids["finished"])
		r.Run("status", ids["finished"]+".1").Exits(ok).Prints("stored draft 1 of #mends", "Fault 1", "stored draft 2 of #mends")

		r.Fleet()
		same(t, "reason", r.Finish(ids["budget"], needsPerson).ReasonCode, tasks.ReasonBudget)
		costs(t, "the stored cost", r.Batch(ids["budget"]).CostUSD, 0.01)
		r.Run("resume", ids["budget"], "--budget", "1").Exits(ok)
		r.Run("approve", ids["held"]+".1", "--attempt", "1").Exits(ok)
		r.Run("retry", ids["cancelled"]).Exits(ok)
		for name, id := range ids {
			r.Run("status", id, "--wait")
			same(t, "finished jobs of "+name, outcomes(r.Jobs(id)), format1[name].finished)
		}

		same(t, "drafts", tags(r.Drafts()), "#budget-2 #budget-3 #draft #outline-c #redraft #text-c")
		same(t, "reviews", tags(r.Reviews()), "#cancelled #check-1 #check-2 #draft #outline-c #redraft #review #text-b #text-c")
		holds(t, "the retry", r.Drafts("#redraft")[0].Prompt, "stored draft 1 of #redraft", "Stored feedback")
		holds(t, "a step's review", r.Reviews("#text-b")[0].Prompt, "stored draft 1 of #outline-b", "stored draft 1 of #text-b", "House style")
		holds(t, "a new row's prompt", r.Drafts("#outline-c")[0].Prompt, "Évora", "House style")
	})
}
