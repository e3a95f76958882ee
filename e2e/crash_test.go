//go:build unix

package e2e

import (
	"context"
	"syscall"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

func TestKilledProcessesRepeatOnlyTheirCallsInFlight(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		hold := r.Hold(func(c rig.Call) bool { return c.Tag == "#1" && firstDraft(c) || c.Tag == "#2" && firstReview(c) })
		worker, reviewer := r.Fleet()
		id := r.Enqueue("-f", r.Tasks(3))
		hold.Await(2)
		r.AwaitCount(id, 1, tasks.Approved)
		worker.Kill()
		reviewer.Kill()
		hold.Await(0) // The review's call ends only if its claude has died too.

		r.Fleet()
		r.Finish(id, ok)
		same(t, "jobs", outcomes(r.Jobs(id)), all(3, "approved/1"))
		same(t, "drafts", tags(r.Drafts()), "#1 #1 #2 #3")
		same(t, "reviews", tags(r.Reviews()), "#1 #2 #2 #3")
	})
}

func TestAKilledRunLosesNothing(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		hold := r.Hold(func(c rig.Call) bool { return c.Tag == "#2" && c.WantsVerdict })
		r.Staff()
		run := r.Start("run", "-f", r.Tasks(4), "--max-workers", "1")
		hold.Await(1)
		run.Kill()
		hold.Release()
		same(t, "jobs", outcomes(runJSON(r, ok, "resume", r.Batches()[0].ID)), all(4, "approved/1"))
		same(t, "drafts", tags(r.Drafts()), "#1 #2 #3 #4")
	})
}

func TestAKilledSubmitterStoresAllOrNothing(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		const jobs = 20_000
		r.Enqueue("The first batch makes the store")
		command := []string{"enqueue", "-f", r.Tasks(jobs), "--key", "large"}
		submitter := r.Start(command...)
		staged := stagedBatches(t, r)
		for staged() == 0 && !submitter.Exited() {
			time.Sleep(time.Millisecond)
		}
		submitter.Kill()
		if batches := r.Batches(); len(batches) > 1 {
			same(t, "jobs of a batch that was published before the kill", batches[0].Total, jobs)
		}

		id := r.Enqueue(command[1:]...)
		same(t, "batches", len(r.Batches()), 2)
		same(t, "the last task", r.Job(id+".20000").Task, "Write #20000")
	})
}

// stagedBatches returns a count of the submissions that are stored in part.
func stagedBatches(t *testing.T, r *rig.Rig) func() (n int64) {
	if r.Redis != nil {
		client := connect(t, r.Redis)
		return func() int64 { return client.ZCard(t.Context(), "{redraft}:shared:index:trash").Val() }
	}
	db := openLocal(t, r)
	return func() (n int64) {
		testenv.Must(t, db.QueryRow("SELECT count(*) FROM marks WHERE space = 'shared' AND name = 'trash'").Scan(&n))
		return n
	}
}

func TestNoCheckOutlivesItsWorker(t *testing.T) {
	r := parallel(t)
	// The check holds one end of a pipe for as long as it lives.
	pipe := r.Path("pipe")
	testenv.Must(t, syscall.Mkfifo(pipe, 0o600))
	reader := r.Launch(r.Command(testenv.Need(t, "cat"), pipe))
	worker := r.Serve("worker")
	r.Enqueue("#1", "--check", "(echo started; sleep 600) > '"+pipe+"'")
	testenv.Eventually(t, "the check starts", func() bool { return reader.Stdout() != "" })
	worker.Kill()
	reader.Wait().Exits(ok)
}

func TestACallLongerThanTheLeaseKeepsIt(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(func(ctx context.Context, c rig.Call) scripted.Reply {
			select {
			case <-time.After(loop.LeaseTime * 3 / 2):
			case <-ctx.Done():
			}
			return c.Oblige()
		})
		r.Serve("worker")
		r.Serve("worker")
		r.Finish(r.Enqueue("Write #1", "--no-review"), ok)
		same(t, "drafts", tags(r.Drafts()), "#1")
	})
}

func TestAFrozenProcessCannotOverwriteNewerWork(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		hold := r.Hold(firstDraft)
		sleeper := r.Serve("worker")
		id := r.Enqueue("Write #1")
		hold.Await(1)
		freeze(t, r, sleeper)
		hold.Release() // The reply waits in its socket.

		r.Fleet()
		r.Finish(id, ok)
		sleeper.Signal(syscall.SIGCONT)
		sleeper.AwaitStderr(id + ".1")
		sleeper.Signal(syscall.SIGTERM)
		sleeper.Wait().Exits(ok)

		job := r.Job(id + ".1")
		same(t, "the job", outcomes([]tasks.Job{job}), "approved/1")
		same(t, "final_output", job.FinalOutput, "draft 2 of #1")
		same(t, "worker_output", job.WorkerOutput, "draft 2 of #1")
		same(t, "counts", r.Batch(id).Counts, map[tasks.State]int{tasks.Approved: 1})
		same(t, "reviews", len(r.Reviews()), 1)
	})
}

// freeze stops a process outside any transaction. One that froze with SQLite's write lock would hold
// up all the others.
func freeze(t *testing.T, r *rig.Rig, p *rig.Process) {
	if r.Redis == nil {
		db := openLocal(t, r)
		_, err := db.Exec("BEGIN IMMEDIATE")
		testenv.Must(t, err)
		defer func() {
			_, err := db.Exec("ROLLBACK")
			testenv.Must(t, err)
		}()
	}
	p.Signal(syscall.SIGSTOP)
	// The signal takes a moment to reach every thread.
	_, err := syscall.Wait4(p.PID(), nil, syscall.WUNTRACED, nil)
	testenv.Must(t, err)
}
