package e2e

import (
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/tasks"
)

// enqueueTagged submits count tasks that all have one tag, and are all released at once.
func enqueueTagged(r *rig.Rig, tag string, count int, args ...string) string {
	file := r.WriteFile(tag+".txt", strings.Repeat("Write #"+tag+"\n", count))
	return r.Enqueue(append([]string{"-f", file, "--max-workers", "1000"}, args...)...)
}

func TestLaterBatchesGetTheirShareOfAStageThatAWideOneFills(t *testing.T) {
	const want = "w uuuuuuuuu w uu ewewew www"
	for stage, c := range map[string]struct {
		inStage func(rig.Call) bool
		calls   func(*rig.Models, ...string) []rig.Call
		args    []string
	}{
		"drafts":  {anyDraft, (*rig.Models).Drafts, []string{"--no-review"}},
		"reviews": {anyReview, (*rig.Models).Reviews, nil},
	} {
		t.Run(stage, func(t *testing.T) {
			rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
				hold := r.Hold(c.inStage)
				r.Serve("worker", "--concurrency", "1")
				r.Serve("reviewer", "--concurrency", "1")
				wide := enqueueTagged(r, "w", 8, c.args...)
				hold.Await(1)
				enqueueTagged(r, "e", 3, c.args...)
				enqueueTagged(r, "u", 11, append(c.args, "--priority", "high")...)
				if stage == "reviews" {
					// The one slot starts this draft only after it has queued every review.
					enqueueTagged(r, "last", 12, "--no-review", "--priority", "low")
					testenv.Eventually(t, "the drafts are made", func() bool { return len(r.Drafts("#last")) == 12 })
				}
				hold.Release()
				r.Finish(wide, ok)
				bare := strings.NewReplacer(" ", "", "#", "")
				order := each(c.calls(r.Models), func(call rig.Call) string { return call.Tag })
				same(t, "the order of calls", bare.Replace(strings.Join(order, "")), bare.Replace(want))
			})
		})
	}
}

func TestAnUrgentBatchThatIsPausedLeavesEverySlotToOthers(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		hold := r.Hold(func(c rig.Call) bool { return c.Tag == "#low" })
		urgent := enqueueTagged(r, "urgent", 20, "--no-review", "--priority", "high", "--budget", "0.0000001")
		enqueueTagged(r, "low", 20, "--no-review", "--priority", "low")
		r.Serve("worker", "--concurrency", "3")
		r.Serve("worker", "--concurrency", "3")
		hold.Await(6)
		same(t, "succeeded", r.Batch(urgent).Succeeded() < 20, true)
		hold.Release()
	})
}

func TestAPriorityIsCheckedShownAndNoPartOfABatchsIdentity(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Run("enqueue", "Write #1", "--priority", "urgent").Exits(2).Says("priority", `"urgent" is not a priority`, "high, normal or low")
		r.Run("enqueue", "-f", r.WriteFile("bad.yaml", "task: a\npriority: 1")).Exits(2).Says("line 2", "high, normal or low")
		same(t, "batches", len(r.Batches()), 0)

		file := r.WriteFile("job.yaml", "priority: Low\ntasks: [{task: 'Write #1', review: false}]")
		id := r.Enqueue("-f", file, "--key", "nightly")
		same(t, "the batch of the key", r.Enqueue("-f", file, "--key", "nightly", "--priority", "high"), id)
		same(t, "priority", r.Batch(id).Priority, tasks.PriorityLow)
		r.Serve("worker")
		r.Finish(id, ok)
		r.Run("status", id).Prints("Priority  low")

		again := r.Finish(r.Enqueue("-f", file, "--reuse", id, "--priority", "normal"), ok)
		same(t, "priority and reused", []any{again.Priority, again.Report.Reused}, []any{tasks.PriorityNormal, 1})
	})
}
