//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

func lockFiles(t *testing.T, r *rig.Rig) []string {
	files, err := filepath.Glob(filepath.Join(r.DataDir, "redraft.db-locks", "*"))
	testenv.Must(t, err)
	return files
}

// keepLeases puts off the sweeper's look at the present leases for a day, so that none lapses during a test.
func keepLeases(t *testing.T, r *rig.Rig) {
	_, err := openLocal(t, r).Exec("UPDATE marks SET score = score + ? WHERE name = 'due-jobs'", (24 * time.Hour).Microseconds())
	testenv.Must(t, err)
}

func TestAKilledLocalRunGoesOnWithoutWaitingForItsLeases(t *testing.T) {
	r := parallel(t)
	hold := r.Hold(func(c rig.Call) bool { return c.Tag == "#1" && firstDraft(c) || c.Tag == "#2" && firstReview(c) })
	command := []string{"run", "-f", r.Tasks(2)}
	run := r.Start(command...)
	hold.Await(2)
	run.Kill()
	keepLeases(t, r)

	same(t, "jobs", outcomes(runJSON(r, ok, command...)), all(2, "approved/1"))
	same(t, "drafts", tags(r.Drafts()), "#1 #1 #2")
	same(t, "reviews", tags(r.Reviews()), "#1 #2 #2")
	same(t, "lock files", len(lockFiles(t, r)), 0)
}

func TestASurvivorTakesOverOnlyFromTheDead(t *testing.T) {
	r := parallel(t)
	hold := r.Hold(firstDraft)
	var ids []string
	busyWith := func(task string) *rig.Process {
		worker := r.Serve("worker", "--concurrency", "1")
		ids = append(ids, r.Enqueue(task, "--no-review"))
		hold.Await(len(ids))
		return worker
	}
	busyWith("Write #fileless")
	testenv.Must(t, os.Remove(lockFiles(t, r)[0]))
	busyWith("Write #slow")
	frozen, killed := busyWith("Write #frozen"), busyWith("Write #killed")
	link := filepath.Join(t.TempDir(), "link") // The survivor reaches the store by another path.
	testenv.Must(t, os.Symlink(r.DataDir, link))
	r.With("REDRAFT_DATA_DIR=" + link).Serve("worker")

	freeze(t, r, frozen)
	killed.Kill()
	keepLeases(t, r)
	r.Finish(ids[3], ok)
	testenv.Eventually(t, "only the live keep their files", func() bool { return len(lockFiles(t, r)) == 3 })
	frozen.Signal(syscall.SIGCONT)
	hold.Release()
	for _, id := range ids {
		r.Finish(id, ok)
	}
	same(t, "drafts", tags(r.Drafts()), "#fileless #frozen #killed #killed #slow")
}
