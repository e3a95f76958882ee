package e2e

import (
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/tasks"
)

func TestKeepDeletesOnlyWhatHasFinished(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		worker, reviewer := r.Fleet()
		held := r.Enqueue("Write for a person", "--require-approval")
		r.AwaitCount(held, 1, tasks.Held)
		file := r.Tasks(8)
		done := r.Finish(r.Enqueue("-f", file), ok).ID
		worker.Kill()
		reviewer.Kill()
		// The trial keeps most of its jobs from taking over their results until the source is gone.
		reusing := r.Enqueue("-f", file, "--reuse", done, "--first", "1")
		r.AwaitReason(reusing, tasks.ReasonTrial)

		keeping := r.With("REDRAFT_KEEP=1s")
		server := keeping.Start("serve", "--no-work", "--listen", "127.0.0.1:"+testenv.FreePort(t))
		server.AwaitStderr("deleted an old batch")
		server.Kill()
		same(t, "the batches", each(r.Batches(), func(b tasks.Batch) string { return b.ID }), []string{reusing, held})

		calls := len(r.Calls())
		r.Run("resume", reusing).Exits(ok)
		same(t, "reused jobs, and calls", []int{r.Batch(reusing).Report.Reused, len(r.Calls())}, []int{8, calls})

		keeping.Serve("worker").AwaitStderr("deleted an old batch")
		same(t, "the batches at the end", each(r.Batches(), func(b tasks.Batch) string { return b.ID }), []string{held})
	})
}

func TestKeepIsCheckedAndNeverTakenFromDotenv(t *testing.T) {
	r := parallel(t)
	for _, bad := range []string{"30", "0", "0d", "-1h", "1.5d", "a month"} {
		r.With("REDRAFT_KEEP="+bad).Run("worker").Exits(2).Says("REDRAFT_KEEP", "such as 30d")
	}
	r.With("REDRAFT_KEEP=30d").Serve("worker").AwaitStderr("keep=720h")
	r.WriteFile(".env", "REDRAFT_KEEP=1s\n")
	r.Run("list").Exits(ok).Says("ignoring REDRAFT_KEEP")
}
