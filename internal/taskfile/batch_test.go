package taskfile_test

import (
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/taskfile"
	"github.com/redraft/redraft/tasks"
)

func TestBatchFieldsMayStandBesideTheOnlyTask(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{
		"a.yaml":  "budget: 2\ntask: a\nname: mine",
		"a.json":  `{"task": "a", "name": "mine", "budget": 2}`,
		"a.jsonl": `{"task": "a", "name": "mine", "budget": 2}`,
	} {
		in := load(t, taskfile.Options{File: write(t, name, content)})
		testenv.Same(t, []any{in.Name, in.Budget}, []any{"", 2.0})
		testenv.Same(t, specs(t, in), []tasks.Spec{{Task: "a", Name: "mine"}})
	}
	for content, want := range map[string]string{
		"- {task: a, budget: 2}\n- task: b": `line 1: "budget" belongs at the top`,
		"tasks: [{task: a, budget: 2}]":     `line 1: "budget" belongs at the top`,
		"task: a\nmax_workers: -1":          "line 2: max_workers: cannot be negative",
	} {
		mentions(t, refusal(t, taskfile.Options{File: write(t, "a.yaml", content)}), want)
	}
}

func TestBatchFlagsBeatTheFile(t *testing.T) {
	t.Parallel()
	flags := tasks.Submission{Budget: 5}
	in := load(t, taskfile.Options{Batch: flags, File: write(t, "a.yaml", "budget: 2\nmax_workers: 3\ntasks: [task: a]")})
	testenv.Same(t, []any{in.MaxWorkers, in.Budget}, []any{3, 5.0})
	testenv.Same(t, load(t, taskfile.Options{Batch: flags, Task: "a"}).Budget, 5.0)
}
