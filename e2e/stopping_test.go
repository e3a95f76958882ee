//go:build unix

package e2e

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/tasks"
)

// stop signals a worker or a reviewer, and waits until it has left the list of live processes. From
// then on it takes no job.
func stop(r *rig.Rig, p *rig.Process, batch string) {
	p.Signal(syscall.SIGTERM)
	r.Await(batch, "the process is stopping", func(b tasks.Batch) bool {
		for _, live := range b.Processes {
			if live.PID == p.PID() {
				return false
			}
		}
		return true
	})
}

func TestSIGTERMStoresCallsInFlightAndStartsNoMore(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		hold := r.Hold(anyDraft)
		worker := r.Serve("worker", "--concurrency", "2")
		id := r.Enqueue("-f", r.Tasks(6), "--no-review")
		hold.Await(2)
		stop(r, worker, id)
		hold.Release()
		worker.Wait().Exits(ok)
		same(t, "completed jobs", r.Batch(id).Counts[tasks.Completed], 2)
		same(t, "calls", len(r.Calls()), 2)

		r.Serve("worker")
		r.Finish(id, ok)
		same(t, "drafts", tags(r.Drafts()), "#1 #2 #3 #4 #5 #6")
	})
}

func TestAWorkerWhoseTerminalClosesStoresItsCalls(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		if signal.Ignored(syscall.SIGHUP) {
			t.Skip("under nohup, a worker ignores it too")
		}
		reader, writer, err := os.Pipe()
		testenv.Must(t, err)
		hold, worker := r.Hold(anyDraft), r.Command(rig.Program(t, "worker"))
		worker.Stderr = writer
		testenv.Must(t, worker.Start())
		id := r.Enqueue("Write #1", "--no-review")
		hold.Await(1)
		testenv.Must(t, errors.Join(reader.Close(), writer.Close(), worker.Process.Signal(syscall.SIGHUP)))
		r.Await(id, "the worker is stopping", func(b tasks.Batch) bool { return len(b.Processes) == 0 })
		testenv.Must(t, errors.Join(worker.Process.Signal(syscall.SIGHUP), worker.Process.Signal(syscall.SIGTERM)))
		hold.Release()
		testenv.Must(t, worker.Wait())
		same(t, "jobs", outcomes(r.Jobs(id)), "completed/1")
	})
}

func TestCallsThatOutlastTheGraceGoBackToTheQueue(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		hold := r.Hold(func(c rig.Call) bool { return c.Tag == "#1" && firstDraft(c) || firstReview(c) })
		servers := []*rig.Process{r.Serve("worker", "--grace", "100ms"), r.Serve("reviewer", "--grace", "0s")}
		id := r.Enqueue("-f", r.Tasks(2))
		hold.Await(2)
		for _, server := range servers {
			server.Signal(syscall.SIGTERM)
			server.Wait().Exits(ok)
		}
		hold.Await(0)
		same(t, "jobs", outcomes(r.Jobs(id)), "queued:generate/0 queued:review/1")

		hold.Release()
		r.Fleet()
		r.Finish(id, ok)
		same(t, "jobs", outcomes(r.Jobs(id)), all(2, "approved/1"))
	})
}

func TestCtrlCKeepsTheReviewInFlightAndTheSameCommandResumes(t *testing.T) {
	r := parallel(t)
	hold := r.Hold(anyReview)
	command := []string{"run", "-f", r.Tasks(4), "--max-workers", "2"}
	// A terminal signals the whole foreground group, so this run gets a group of its own.
	cmd := r.Command(rig.Program(t, "redraft"), command...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	run := r.Launch(cmd)
	hold.Await(2)
	testenv.Must(t, syscall.Kill(-run.PID(), syscall.SIGINT))
	run.AwaitStderr("Interrupt again")
	batch := r.Await("last", "it is stopping", func(b tasks.Batch) bool { return len(b.Processes) == 0 })
	hold.Release()
	run.Wait().Exits(interrupted).Says("redraft resume " + batch.ID)
	same(t, "approved jobs", r.Batch("last").Counts[tasks.Approved], 2)
	same(t, "calls", len(r.Calls()), 4)

	r.Run(command...).Exits(ok).Says("Resuming batch " + batch.ID)
	same(t, "calls in all", len(r.Calls()), 8)
	r.Run(command...).Exits(ok).Hides("Resuming")
}

func TestASecondCtrlCExitsAtOnce(t *testing.T) {
	r := parallel(t)
	hold := r.Hold(anyReview)
	run := r.Start("run", "Write #1", "--grace", "1h")
	hold.Await(1)
	run.Signal(os.Interrupt)
	run.AwaitStderr("Interrupt again")
	run.Signal(os.Interrupt)
	run.Wait().Exits(interrupted).Says("redraft resume")
	hold.Await(0)
}

func TestCtrlCOnRedisLeavesTheFleetWorking(t *testing.T) {
	t.Parallel()
	r := rig.OnRedis(t)
	hold := r.Hold(anyDraft)
	r.Fleet()
	run := r.Start("run", "Write #1")
	hold.Await(1)
	id := r.Batches()[0].ID
	run.AwaitStderr(id)
	run.Signal(os.Interrupt)
	run.Wait().Exits(interrupted).Says("redraft resume " + id)
	hold.Release()
	same(t, "output", r.Run("resume", id).Exits(ok).Stdout, "draft 1 of #1\n")
}

func TestCtrlCDuringTheLastCallDoesNotPayTwice(t *testing.T) {
	r := parallel(t)
	hold := r.Hold(anyReview)
	run := r.Start("run", "Write #1")
	hold.Await(1)
	run.Signal(os.Interrupt)
	r.Await("last", "it is stopping", func(b tasks.Batch) bool { return len(b.Processes) == 0 })
	hold.Release()
	// The batch has finished, so the same command would start a new one. This one must deliver.
	same(t, "output", run.Wait().Exits(ok).Stdout, "draft 1 of #1\n")
}
