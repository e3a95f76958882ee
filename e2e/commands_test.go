package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	r := parallel(t)
	commands := strings.Fields("run enqueue worker reviewer status results list resume retry cancel delete " +
		"approve reject review decide demo init doctor version")
	r.Run("--help").Exits(ok).Prints(commands...).Prints("Exit codes")
	for _, command := range commands {
		r.Run(command, "--help").Exits(ok).Prints("Examples:", "redraft "+command)
	}
	r.Run("version").Exits(ok).Prints("redraft")
	r.Run("completion", "bash").Exits(ok).Prints("redraft")
	stored, err := os.ReadDir(r.DataDir)
	testenv.Must(t, err)
	same(t, "files that help made", len(stored), 0)
}

func TestBadFlagsAndArgumentsExit2(t *testing.T) {
	r := parallel(t)
	file := r.WriteFile("typo.yaml", "- task: one\n- task: two\n  review_critria: Short\n")
	for command, complaint := range map[string]string{
		"rnu":                      "rnu",
		"run":                      "give a task",
		"run two words":            "quotes",
		"run typo.yaml":            "-f typo.yaml",
		"run x -f typo.yaml":       "not both",
		"run -f " + file:           `line 3: unknown field "review_critria"`,
		"run -f absent.yaml":       "absent.yaml",
		"run x --budget -1":        "--budget",
		"run x --max-retries 21":   "20",
		"run x --output-file ../x": "../x",
		"worker --concurrency 0":   "--concurrency",
		"results last --format x":  "jsonl",
		"reject last.1":            "feedback",
		"delete --older-than soon": "30d",
		"status":                   "missing",
	} {
		result := r.Run(strings.Fields(command)...).Exits(badInput).Says(complaint)
		same(t, "stdout of "+command, result.Stdout, "")
	}
	same(t, "batches", len(r.Batches()), 0)
	same(t, "calls", len(r.Calls()), 0)
}

func TestAnUnknownIDExits1(t *testing.T) {
	rig.OnBothBackEnds(t, func(_ *testing.T, r *rig.Rig) {
		const unknown = "00000000-0000-4000-8000-000000000000"
		r.Run("status", "last").Exits(cannotWork)
		for _, command := range []string{"status", "results", "resume", "retry", "cancel", "delete"} {
			r.Run(command, unknown).Exits(cannotWork).Says(unknown)
		}
		id := r.Enqueue("Write #1")
		for _, command := range []string{"status", "results", "resume", "retry", "cancel", "approve"} {
			r.Run(command, id+".2").Exits(cannotWork).Says(id)
		}
		r.Run("status", "nonsense").Exits(cannotWork).Says("nonsense")
	})
}

func TestTheThreeProgramsWorkTogether(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		bare := r.With("WORKER_MODEL", "REDRAFT_BASE_URL", "REDRAFT_API_KEY")
		submitted := bare.Launch(bare.Command(rig.Program(t, "enqueue"), "-f", r.Tasks(3))).Wait().Exits(ok).Says("no worker")
		id := strings.TrimSuffix(submitted.Stdout, "\n")
		same(t, "reason", r.Batch(id).ReasonCode, tasks.ReasonNoWorker)
		r.Run("results", id).Exits(ok).Says("not finished")

		worker := r.Serve("worker", "--concurrency", "5")
		live := r.AwaitReason(id, tasks.ReasonNoReviewer).Processes
		same(t, "live processes", each(live, func(p tasks.Process) int { return p.PID }), []int{worker.PID()})
		r.Run("status", id).Exits(ok).Prints("worker with 5 slots", "no reviewer")

		bare.Serve("reviewer")
		same(t, "state", r.Finish(id, ok).State, tasks.BatchFinished)
		same(t, "jobs", outcomes(r.Jobs(id)), all(3, "approved/1"))
	})
}

func TestListShowsTheNewestFirst(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Run("list").Exits(ok).Says("no batches")
		ids := []string{r.Enqueue("Oldest"), r.Enqueue("Middle"), r.Enqueue("Newest")}
		slices.Reverse(ids)
		same(t, "ids", each(r.Batches(), func(b tasks.Batch) string { return b.ID }), ids)
		r.Run("list").Exits(ok).Prints(ids...).Prints("Oldest")
		if r.Redis == nil {
			same(t, "last", r.Batch("last").ID, ids[0])
			return
		}
		r.Run("status", "last").Exits(cannotWork).Says("give an id")
		same(t, "batches of another namespace", len(r.With("REDRAFT_NAMESPACE=other").Batches()), 0)
	})
}

func TestADryRunStoresAndCallsNothing(t *testing.T) {
	r := parallel(t)
	rows := r.WriteFile("rows.csv", "city\nLima\nOslo\n")
	for _, command := range []string{"run", "enqueue"} {
		r.Run(command, "Praise {{city}}", "--rows", rows, "--dry-run").Exits(ok).Prints("2\n", rig.Worker, "claude:sonnet", "Praise Lima")
	}
	same(t, "batches", len(r.Batches()), 0)
	same(t, "calls", len(r.Calls()), 0)
}

func TestReviewAndDecideNeedNoStore(t *testing.T) {
	r := parallel(t)
	r = r.With("REDRAFT_DATA_DIR=" + r.Path(r.WriteFile("no-folder", "")))
	r.Script(byTag)
	r.Run("review", "--task", "#good", "--criteria", "Rhymes", r.WriteFile("poem.txt", "Roses")).Exits(ok).Prints("Approved")
	holds(t, "the prompt", r.Reviews()[0].Prompt, "Roses", "Rhymes")

	rejection := r.WithInput("Violets").Run("review", "--task", "#poor", "--json", "-").Exits(unsuccessful)
	same(t, "verdict", rig.One[tasks.Verdict](rejection), tasks.Verdict{Feedback: "Fault 1"})
	r.Run("review", "--task", "#good", "absent.txt").Exits(badInput).Says("absent.txt")

	r.Script(answer(anyDraft, scripted.Reply{Text: "Use Redis."}))
	same(t, "decision", r.Run("decide", "Which #cache?", "--context", "Three replicas").Exits(ok).Stdout, "Use Redis.\n")
	holds(t, "the question", r.Drafts("#cache")[0].Prompt, "Three replicas")

	r.Script(answer(anyReview, badKey))
	r.Run("review", "--task", "#good", "poem.txt").Exits(needsPerson).Says("claude auth login")
}

func TestTheDemoNeedsNothingAndLeavesNothing(t *testing.T) {
	r := parallel(t)
	scratch := t.TempDir()
	r.With("PATH=", "REDRAFT_SANDBOX", "TMPDIR="+scratch, "TMP="+scratch).Run("demo").Exits(ok).
		Prints("scripted", "without the sandbox", "Check failed", "Rejected", "Attempt 2", "Approved", "completed unreviewed", "cost less")
	same(t, "calls to the user's models", len(r.Calls()), 0)
	for _, folder := range []string{scratch, r.Dir, r.DataDir} {
		same(t, "files in "+folder, files(t, folder), map[string]string{})
	}
}

func TestInitWritesAStarterThatRunsAndNeverOverwrites(t *testing.T) {
	r := parallel(t)
	r.Run("init").Exits(ok).Says("tasks.yaml", ".env")
	r.Run("run", "-f", "tasks.yaml", "--out", "generated").Exits(ok)
	same(t, "files", len(files(t, r.Path("generated"))), 2)

	r.WriteFile("tasks.yaml", "mine")
	r.Run("init").Exits(ok)
	same(t, "tasks.yaml", r.ReadFile("tasks.yaml"), "mine")
}
