package cli_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

// These tests are of the command line's own words and parsing. Package e2e has the work behind it.
func TestMain(m *testing.M) { rig.Main(m) }

func TestAMistakeGetsItsFix(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	for command, fix := range map[string]string{
		"run x --citeria y":                           "did you mean --criteria?",
		"run x --output y":                            "did you mean --output-file?",
		"run x --max-retries two":                     "give a whole number",
		"results last --state fails":                  "one of waiting, ",
		"run -f a.yaml -f b.yaml":                     "only once",
		"run x --rows a --rows b":                     "only once",
		"run x --check a --check b":                   "only once",
		"run x --criteria a --criteria b":             "only once",
		"review --task x --criteria a --criteria b -": "only once",
		"run {{x}} --rows=":                           "is empty",
		"run x --out=":                                "is empty",
		"run -":                                       "use: -f -",
		"reject last.1":                               "--feedback is missing: what the worker must change",
		"review a.txt":                                "--task is missing",
		"help nope":                                   `no command "nope"`,
		"help run nope":                               `no command "run nope"`,
		"completion":                                  "bash, zsh, fish or powershell",
		"completion bsh":                              "bash, zsh, fish or powershell",
	} {
		if result := r.Run(strings.Fields(command)...).Exits(2).Says(fix); result.Stdout != "" {
			t.Errorf("%s printed %q", command, result.Stdout)
		}
	}
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		r.Run("completion", shell).Exits(0).Prints("__complete")
	}
	// The last line tells the shell to offer files (0), none (4) or folders (16).
	for line, want := range map[string]string{
		"stat":                     "status\n:4\n",
		"status ":                  ":4\n",
		"review ":                  "--task\n:0\n",
		"run -f ":                  ":0\n",
		"run x --out ":             ":16\n",
		"results last --format ":   "jsonl\ncsv\n:4\n",
		"worker --log-format ":     "text\njson\n:4\n",
		"completion --log-format ": "text\njson\n:4\n",
	} {
		if got := r.Run(append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...).Exits(0).Stdout; got != want {
			t.Errorf("after %q: got %q, want %q", line, got, want)
		}
	}
}

func TestOnlyRedraftHasCommands(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Run("help").Exits(0).Prints("Exit codes:")
	r.Run("help", "completion", "zsh").Exits(0).Prints("zsh shell")
	r.Launch(r.Command(rig.Program(t, "worker"), "completion", "bsh")).Wait().Exits(2).Says("unexpected argument")
	r.Launch(r.Command(rig.Program(t, "enqueue"), "completion", "--dry-run")).Wait().Exits(0).Prints("Jobs      1")
}

func TestEveryProgramReportsTheBuild(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	build := r.Run("version").Exits(0).Prints("built with go").Stdout
	for _, program := range []string{"redraft", "enqueue", "worker", "reviewer"} {
		r.Launch(r.Command(rig.Program(t, program), "--version")).Wait().Exits(0).Prints(build)
	}
}

func TestReviewReadsWhatWindowsProgramsWrite(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Um café")
	if err != nil {
		t.Fatal(err)
	}
	for tag, content := range map[string]string{"#wide": wide, "#1252": "Um caf\xe9", "#mixed": "Um café, caf\xe9"} {
		r.Run("review", "--task", tag, r.WriteFile("text", content)).Exits(0)
		if prompt := r.Reviews(tag)[0].Prompt; !strings.Contains(prompt, "Um café") {
			t.Errorf("the reviewer was sent %q", prompt)
		}
	}
}

func TestRetryAndDeleteSayWhatTheyDo(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Run("run", "Write #1", "--check", "exit 1", "--max-retries", "0").Exits(3).Says("after 1 attempt")
	r.Run("retry", "last").Exits(3).Says("--rejected")

	id := r.Batch("last").ID
	r.Run("delete", "last.1").Exits(2).Says("only a whole batch")
	r.Run("delete", "last").Exits(0).Says("Deleted batch " + id)
}

func TestAVerdictThatDoesNotFitNamesTheCommandThatDoes(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Run("run", "-f", r.Tasks(2), "--require-approval").Exits(4)
	id := r.Batch("last").ID
	r.Run("approve", id).Exits(2).Says(id+".1", "--all")
	r.Run("approve", id+".2").Exits(0)
	r.Run("reject", id+".2", "--feedback", "Shorter.").Exits(1).Says("redraft retry " + id + ".2 --feedback")
	r.Run("retry", "last.2", "--feedback", "Shorter.").Exits(4).Says("job " + id + ".2 waits")
}

func TestRunNamesABatchThatHadNothingToDo(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Run("run", "Write #1").Exits(0)
	r.Run("run", "Write #1", "--reuse", "last").Exits(0).Says("Batch " + r.Batch("last").ID)
}

func TestRunSaysThatItTriesTheChecks(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.WriteFile("project/a.txt", "a")
	r.Run("run", "Write #1", "--workspace", "project", "--check", "exit 0", "--final-check", "echo all").Exits(0).
		Says("Trying a check on the untouched project: exit 0", "Trying a check on the untouched project: echo all")
}

func TestAStdoutThatTakesNothingIsAnError(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	readOnly, err := os.Open(r.Path(r.WriteFile("tasks.txt", "#1\n#2\n")))
	if err != nil {
		t.Fatal(err)
	}
	defer readOnly.Close()
	for _, command := range []string{"run -f tasks.txt", "run x --dry-run", "status last", "list"} {
		cmd := r.Command(rig.Program(t, "redraft"), strings.Fields(command)...)
		cmd.Stdout = readOnly
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("%s: got %v, want exit 1", command, err)
		}
	}
}

func TestRunTriesOutBeforeItResumes(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Enqueue("Write #1")
	r.Run("run", "Write #1", "--out", r.WriteFile("a-file", "")).Exits(2).Says("cannot write to")
	if calls := r.Calls(); len(calls) > 0 {
		t.Errorf("%d calls were paid for", len(calls))
	}
}

func TestResultsWritesOutThoughTheReaderHasGone(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Run("run", "Write #1").Exits(0)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	cmd := r.Command(rig.Program(t, "redraft"), "results", "last", "--format", "csv", "--out", "out")
	cmd.Stdout = writer
	_ = cmd.Run() // How a closed pipe ends it depends on the system.
	if _, err := os.Stat(r.Path("out/1.txt")); err != nil {
		t.Error(err)
	}
}
