package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
)

// fillDisk fails every write to a file by a process, as a full disk does, and needs no privilege.
func fillDisk(t *testing.T, p *rig.Process) (makeRoom func()) {
	var before unix.Rlimit
	testenv.Must(t, unix.Prlimit(p.PID(), unix.RLIMIT_FSIZE, nil, &before))
	testenv.Must(t, unix.Prlimit(p.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 0, Max: before.Max}, nil))
	return func() { testenv.Must(t, unix.Prlimit(p.PID(), unix.RLIMIT_FSIZE, &before, nil)) }
}

func TestRepliesAreHeldWhileTheDiskIsFull(t *testing.T) {
	r := parallel(t)
	hold := r.Hold(func(c rig.Call) bool { return c.Tag == "#1" && !c.WantsVerdict || c.Tag == "#2" && c.WantsVerdict })
	run := r.Start("run", "-f", r.Tasks(6), "--max-workers", "2")
	hold.Await(2)

	makeRoom := fillDisk(t, run)
	hold.Release()
	run.AwaitStderr("replies are held")
	same(t, "the first jobs", outcomes(r.Jobs("last")[:2]), "running:generate/0 running:review/1")
	makeRoom()
	run.Wait().Exits(ok)
	paidOnce(t, r, "last")
}

func TestAStopOnAFullDiskSaysWhatWasLost(t *testing.T) {
	r := parallel(t)
	hold := r.Hold(anyDraft)
	worker := r.Serve("worker", "--grace", "0s")
	id := r.Enqueue("Write #1", "--no-review")
	hold.Await(1)
	fillDisk(t, worker)
	hold.Release()
	worker.AwaitStderr("replies are held")
	worker.Signal(unix.SIGTERM)
	worker.Wait().Exits(ok).Says("will be made again", id+".1")
	same(t, "output", r.Run("resume", id).Exits(ok).Stdout, "draft 2 of #1\n")
}

func TestASubmissionThatFillsTheDiskLeavesNoBatch(t *testing.T) {
	r := parallel(t)
	first := r.Enqueue("Write #1")
	limited := r.Command(testenv.Need(t, "sh"), "-c", `ulimit -f 1000 && exec "$@"`, "sh", rig.Program(t, "enqueue"), "-f", r.Tasks(20_000))
	r.Launch(limited).Wait().Exits(cannotWork).Says("redraft.db")
	same(t, "batches", len(r.Batches()), 1)
	r.Run("resume", first).Exits(ok)
}

func TestAFullDiskCanBeReadAndEmptied(t *testing.T) {
	const script = `mount -t tmpfs -o size=48m tmpfs "$REDRAFT_DATA_DIR"
		id=$("$0" enqueue -f "$1" --no-review --require-approval --max-workers 1)
		eval "$2"
		cat /dev/zero > "$REDRAFT_DATA_DIR/other" || true
		for command in status results cancel delete; do "$0" $command $id > /dev/null; done
		"$0" enqueue "Write #1"`
	unshare := testenv.Need(t, "unshare")
	if exec.Command(unshare, "-rm", "true").Run() != nil {
		testenv.Missing(t, "a mount namespace")
	}
	for name, c := range map[string]struct {
		tasks   int
		prepare string
	}{
		"with a reserve": {20_000, ""},
		"with none":      {20_000, `rm "$REDRAFT_DATA_DIR"/*-reserve`},
		"with held jobs, each on a page of its own": {200, `"$0" resume $id > /dev/null || test $? = 4`},
	} {
		t.Run(name, func(t *testing.T) {
			r := parallel(t).With("REDRAFT_DATA_DIR=" + t.TempDir())
			r.Script(answer(anyDraft, scripted.Reply{Text: strings.Repeat("word ", 1400)}))
			r.Launch(r.Command(unshare, "-rm", "env", "PATH=/usr/bin:/bin", "sh", "-ec", script,
				rig.Program(t, "redraft"), r.Tasks(c.tasks), c.prepare)).Wait().Exits(ok).Says("Deleted batch")
		})
	}
}
