package e2e

import (
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/tasks"
)

func TestCancellingABatchCutsOffItsCalls(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		hold := r.Hold(func(c rig.Call) bool { return c.Tag == "#2" || c.Tag == "#3" && c.WantsVerdict })
		r.Staff()
		run := r.Start("run", "-f", r.Tasks(5), "--max-workers", "2", "--json")
		hold.Await(2)
		id := r.Batches()[0].ID
		r.Run("cancel", id).Exits(ok).Says("4 cancelled")
		hold.Await(0)
		const cancelled = "approved/1 cancelled/0 cancelled/1 cancelled/0 cancelled/0"
		same(t, "jobs", outcomes(rig.Lines[tasks.Job](run.Wait().Exits(unsuccessful))), cancelled)
		r.Run("cancel", id).Exits(ok)
		same(t, "jobs after resume", outcomes(runJSON(r, unsuccessful, "resume", id)), cancelled)
		same(t, "the JSON", []any{r.Batch(id).State, r.Batch(id).Cancelled}, []any{tasks.BatchFinished, true})
		for _, command := range [][]string{{"status", id}, {"list"}} {
			if out := r.Run(command...).Exits(ok).Stdout; strings.Contains(out, "finished") || !strings.Contains(out, " cancelled ") {
				t.Errorf("%s does not call the batch cancelled:\n%s", command[0], out)
			}
		}

		hold.Release()
		same(t, "jobs after retry", outcomes(runJSON(r, ok, "retry", id)), all(5, "approved/1"))
		same(t, "drafts", tags(r.Drafts()), "#1 #2 #2 #3 #4 #5")
	})
}

func TestCancellingAJobSparesTheRest(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		hold := r.Hold(anyDraft)
		r.Fleet()
		id := r.Enqueue("-f", r.Tasks(6), "--max-workers", "2")
		hold.Await(2)
		r.Run("cancel", id+".5").Exits(ok) // It has not been released.
		r.Run("cancel", id+".1").Exits(ok)
		r.Run("status", id+".1", "--wait").Exits(unsuccessful)
		hold.Release()
		r.Finish(id, unsuccessful)
		same(t, "jobs", outcomes(r.Jobs(id)), "cancelled/0 approved/1 approved/1 approved/1 cancelled/0 approved/1")
		same(t, "calls for cancelled jobs", tags(r.Drafts("#5"))+tags(r.Reviews("#1")), "")

		r.Run("retry", id+".5").Exits(ok)
		same(t, "the job that was not retried", r.Job(id+".1").State, tasks.Cancelled)
	})
}

func TestABatchWhoseProcessDiedCanBeCancelledAndDeleted(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		hold := r.Hold(anyDraft)
		worker := r.Serve("worker", "--concurrency", "2")
		id := r.Enqueue("-f", r.Tasks(5000))
		hold.Await(2)
		worker.Kill()
		r.Run("cancel", id).Exits(ok)
		same(t, "counts", r.Batch(id).Counts, map[tasks.State]int{tasks.Cancelled: 5000})
		r.Run("delete", id).Exits(ok)
	})
}

func TestDeleteRemovesOnlyFinishedBatches(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Serve("worker")
		open := r.Enqueue("Write #unreviewed")
		first, second := r.Enqueue("Write #1", "--no-review"), r.Enqueue("Write #2", "--no-review")
		r.Finish(first, ok)
		r.Finish(second, ok)

		r.Run("delete", open).Exits(cannotWork).Says("redraft cancel")
		r.Run("delete", first+".1").Exits(badInput)
		r.Run("delete", first).Exits(ok)
		r.Run("results", first).Exits(cannotWork)
		r.Run("delete", "--older-than", "30d").Exits(ok).Says("0 batches")
		r.Run("delete", "--older-than", "0s").Exits(ok).Says("1 batch")
		same(t, "what is left", each(r.Batches(), func(b tasks.Batch) string { return b.ID }), []string{open})
		if r.Redis != nil {
			same(t, "keys of a deleted batch", connect(t, r.Redis).Keys(t.Context(), "{*"+first+"*").Val(), []string{})
		}
	})
}

func TestAKeySubmitsOnce(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		file := r.Tasks(3)
		var racers []*rig.Process
		for range 4 {
			racers = append(racers, r.Start("enqueue", "-f", file, "--key", "nightly"))
		}
		id := strings.TrimSpace(racers[0].Wait().Exits(ok).Stdout)
		for _, racer := range racers {
			same(t, "id", racer.Wait().Exits(ok).Stdout, id+"\n")
		}
		r.Run("enqueue", "-f", r.Tasks(4), "--key", "nightly").Exits(badInput).Says("nightly", id)
		r.Run("enqueue", "-f", file, "--key", "caf\xe9").Exits(badInput).Says("UTF-8")
		same(t, "batches", len(r.Batches()), 1)

		r.Staff()
		for range 2 {
			same(t, "jobs", outcomes(runJSON(r, ok, "run", "-f", file, "--key", "nightly")), all(3, "approved/1"))
		}
		same(t, "drafts", tags(r.Drafts()), "#1 #2 #3")

		r.Run("delete", id).Exits(ok)
		if r.Enqueue("-f", r.Tasks(4), "--key", "nightly") == id {
			t.Error("the key still names the deleted batch")
		}
	})
}
