package taskfile_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/taskfile"
	"github.com/redraft/redraft/tasks"
)

func TestDefaults(t *testing.T) {
	t.Parallel()
	in := load(t, taskfile.Options{
		Defaults: tasks.Spec{Model: "flag", SystemPrompt: "flag", MaxRetries: new(5)},
		File: write(t, "tasks.json", `{"tasks": [
			{"task": "a", "model": "", "max_retries": null},
			{"task": "b", "model": "own", "max_retries": 0, "require_approval": false, "check": "true"}],
			"name": "Spring", "max_workers": 3, "budget": 1.5,
			"defaults": {"model": "file", "require_approval": true, "check_timeout": 5, "files": {"a": "b"}}}`),
	})
	testenv.Same(t, []any{in.Name, in.MaxWorkers, in.Budget}, []any{"Spring", 3, 1.5})
	testenv.Same(t, specs(t, in), []tasks.Spec{
		{Task: "a", Model: "file", SystemPrompt: "flag", MaxRetries: new(5), RequireApproval: true, CheckTimeout: tasks.Duration(5 * time.Second)},
		{
			Task: "b", Model: "own", SystemPrompt: "flag", MaxRetries: new(0),
			Check: "true", CheckTimeout: tasks.Duration(5 * time.Second), Files: map[string]string{"a": "b"},
		},
	})
}

func TestStepDefaultsGoOnlyWhereTheyFit(t *testing.T) {
	t.Parallel()
	in := load(t, taskfile.Options{File: write(t, "chain.yaml", `
defaults: {use_previous_output: true}
steps: [{task: a}, {task: b}, {task: c, needs: []}, {task: d, use_previous_output: false}]`)})
	testenv.Same(t, in.Steps, []tasks.Spec{{Task: "a", UsePreviousOutput: true}, {Task: "b", UsePreviousOutput: true}, {Task: "c", Needs: []string{}}, {Task: "d"}})

	in = load(t, taskfile.Options{File: write(t, "fan.yaml", `
defaults: {needs: Step 1}
steps: [{task: a}, {task: b}, {task: c, use_previous_output: true}]`)})
	testenv.Same(t, in.Steps, []tasks.Spec{{Task: "a"}, {Task: "b", Needs: []string{"Step 1"}}, {Task: "c", UsePreviousOutput: true}})
}

func TestCommandLineTask(t *testing.T) {
	t.Parallel()
	in := load(t, taskfile.Options{Task: " {{a}}\nb", Defaults: tasks.Spec{Review: new(false)}})
	testenv.Same(t, in.Tasks, []tasks.Spec{{Task: " {{a}}\nb", Review: new(false)}})
	testenv.Same(t, in.Dir, "")
}

func TestContextFilesCountTowardsTheLimit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeIn(t, dir, "a", strings.Repeat("x", 3<<20))
	writeIn(t, dir, "b", strings.Repeat("x", 2<<20))
	mentions(t, refusal(t, taskfile.Options{File: writeIn(t, dir, "t.yaml", "task: a\ncontext_files: [a, b]")}), "line 2", `"b"`, "4 MiB")
}

func TestAFileThatChangesEndsTheStreamWithAnError(t *testing.T) {
	t.Parallel()
	path := write(t, "tasks.txt", "a\nb\n")
	in := load(t, taskfile.Options{File: path})
	if err := os.Truncate(path, 2); err != nil {
		t.Fatal(err)
	}
	var last error
	for _, err := range in.Stream {
		last = err
	}
	if last == nil {
		t.Fatal("half of the tasks passed for all")
	}
	mentions(t, last.Error(), "tasks.txt: changed")
}

func TestAStreamCanBeLeftEarly(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{
		"a.txt": "a\nb", "a.csv": "task\na\nb", "a.yaml": "[task: a, task: b]",
		"a.json": `{"tasks": [{"task": "a"}, {"task": "b"}]}`, "b.json": `{"task": "a"} {"task": "b"}`,
	} {
		var got []string
		for s := range load(t, taskfile.Options{File: write(t, name, content)}).Stream {
			got = append(got, s.Task)
			break
		}
		testenv.Same(t, got, []string{"a"})
	}
}

func TestStdinLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
	refusal(t, taskfile.Options{File: "-", Stdin: strings.NewReader("{}")})
	if err := load(t, taskfile.Options{File: "-", Stdin: strings.NewReader("a")}).Close(); err != nil {
		t.Fatal(err)
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestParse(t *testing.T) {
	t.Parallel()
	got, err := taskfile.Parse("body", []byte(`{"tasks": [{"task": "a"}], "defaults": {"review": false}, "budget": 2}`))
	if err != nil {
		t.Fatal(err)
	}
	testenv.Same(t, got, tasks.Submission{Tasks: []tasks.Spec{{Task: "a", Review: new(false)}}, Budget: 2})

	for body, want := range map[string]string{
		`{"task": "a", "context_files": ["go.mod"]}`:                          "body task 1: context_files: is refused",
		`{"task": "a", "attachments": ["a.png"]}`:                             "attachments: is refused",
		`{"task": "a", "attachments": "{{p}}", "rows": [{"p": "a.png"}]}`:     "attachments: is refused",
		`{"steps": [{"task": "a"}], "defaults": {"context_files": "go.mod"}}`: "context_files: is refused",
		`task: a`: "is not valid JSON",
		``:        "body: is empty",
	} {
		if _, err := taskfile.Parse("body", []byte(body)); err == nil {
			t.Errorf("%s was accepted", body)
		} else {
			mentions(t, err.Error(), want)
		}
	}
}
