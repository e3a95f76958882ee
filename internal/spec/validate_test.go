package spec_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

func wantProblem(t *testing.T, err error, field, words string) {
	t.Helper()
	problem, ok := errors.AsType[*spec.FieldError](err)
	if !ok || problem.Field != field || !strings.Contains(problem.Message, words) {
		t.Errorf("got %.200v, want %s: ...%s...", err, field, words)
	}
}

func withFiles(output string, names ...string) tasks.Spec {
	s := tasks.Spec{OutputFile: output, Check: "true", Files: map[string]string{}}
	for _, name := range names {
		s.Files[name] = ""
	}
	return s
}

func TestValidateAccepts(t *testing.T) {
	t.Parallel()
	for _, s := range []tasks.Spec{
		{MaxRetries: new(0), Temperature: new(0.0)},
		{MaxRetries: new(20), Temperature: new(2.0), ReasoningEffort: "xhigh"},
		{Model: "openrouter:openai/gpt-4.1:free", EscalateTo: "qwen3:8b"},
		{Needs: []string{}, Critical: true},
		{CheckTimeout: 1},
		withFiles("./pkg/ação.go", "pkg/a_test.go", ".env", "console.txt", "a..b"),
	} {
		s.Task = "x"
		if err := errors.Join(spec.Validate(s), spec.Validate(spec.Resolve(s))); err != nil {
			t.Error(err)
		}
	}
}

func TestValidateRefuses(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		spec         tasks.Spec
		field, words string
	}{
		{tasks.Spec{Task: " \n"}, "task", "blank"},
		{tasks.Spec{SystemPrompt: strings.Repeat("x", spec.MaxTaskBytes)}, "task", "4 MiB"},
		{tasks.Spec{Name: "\xff"}, "name", "UTF-8"},
		{tasks.Spec{MaxRetries: new(21)}, "max_retries", "0 to 20"},
		{tasks.Spec{Temperature: new(math.NaN())}, "temperature", "0 to 2"},
		{tasks.Spec{MaxTokens: -1}, "max_tokens", "negative"},
		{tasks.Spec{Model: "openai:http://localhost/v1"}, "model", "is a URL"},
		{tasks.Spec{Model: "{{model}}"}, "model", "placeholder"},
		{tasks.Spec{EscalateTo: "claude:--help"}, "escalate_to", "not a model"},
		{tasks.Spec{ReasoningEffort: "--x"}, "reasoning_effort", "not a level"},
		{tasks.Spec{ContextFiles: []string{""}}, "context_files", "blank"},
		{tasks.Spec{Check: " "}, "check", "blank"},
		{tasks.Spec{Check: "true", CheckTimeout: -1}, "check_timeout", "above 0"},
		{tasks.Spec{Files: map[string]string{"a": ""}}, "files", "without check"},
		{tasks.Spec{Needs: []string{}, UsePreviousOutput: true}, "needs", "together"},
		{withFiles("", "Output.TXT"), "files", "same file as the draft"},
		{withFiles("", "./é", "e\u0301"), "files", "same file"},
		{withFiles("a/b.go", "a"), "files", "needs a folder"},
		{withFiles("", "../a"), "files", "leaves its folder"},
	} {
		if test.spec.Task == "" {
			test.spec.Task = "x"
		}
		wantProblem(t, spec.Validate(test.spec), test.field, test.words)
	}
}

func TestUnsafeFileNames(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"/a", "..", "a/../b", `..\a`, "C:a", "a/", "a//b", ".", "./",
		"a\nb", "a\u202eb", strings.Repeat("a", 256), strings.Repeat("a/", 600) + "a",
	} {
		wantProblem(t, spec.Validate(tasks.Spec{Task: "x", OutputFile: name}), "output_file", "")
	}
}

func TestValidateTaskRefusesEveryStepField(t *testing.T) {
	t.Parallel()
	wantProblem(t, spec.ValidateTask(tasks.Spec{Task: "x", Needs: []string{}}), "needs", "steps")
	wantProblem(t, spec.ValidateTask(tasks.Spec{Task: "x", Critical: true}), "critical", "steps")
	wantProblem(t, spec.ValidateTask(tasks.Spec{Task: "x", UsePreviousOutput: true}), "use_previous_output", "steps")
}

func TestNearest(t *testing.T) {
	t.Parallel()
	known := []string{"task", "review", "review_criteria", "max_retries", "auto_retry"}
	for word, want := range map[string]string{
		"taks": "task", "Task": "task", "critreia": "review_criteria", "criteria": "review_criteria", "retries": "max_retries", "colour": "",
	} {
		if got := spec.Nearest(word, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
