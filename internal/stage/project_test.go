package stage

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/prompt"
	"github.com/redraft/redraft/internal/tree"
	"github.com/redraft/redraft/tasks"
)

// inProject returns a job that is about to be drafted in a project of the given files.
func inProject(t *testing.T, task tasks.Spec, files map[string]string, layers ...change.Set) (Input, error) {
	t.Helper()
	in, workspace := start(task), &tree.Tree{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		entry := tree.Entry{Path: path}
		if path == "link" {
			entry.Mode = fs.ModeSymlink
		}
		workspace.Entries = append(workspace.Entries, entry)
	}
	for step, set := range layers {
		in.Job.Layers = append(in.Job.Layers, loop.Layer{Step: step, Changes: in.Texts.Add(step, 1, "changes", set.Encode())})
	}
	var err error
	in.Project, err = NewProject(in, workspace, func(entries []tree.Entry) (map[string]string, error) {
		read := map[string]string{}
		for _, entry := range entries {
			read[entry.Path] = files[entry.Path]
		}
		return read, nil
	})
	return in, err
}

func replace(path, old, with string) Response {
	return reply(fmt.Sprintf("%s\n```\n%s SEARCH\n%s\n%s\n%s\n%s REPLACE\n```\n",
		path, strings.Repeat("<", 7), old, strings.Repeat("=", 7), with, strings.Repeat(">", 7)))
}

func TestEditsBuildOnTheLastUsableDraft(t *testing.T) {
	in, err := inProject(t, tasks.Spec{Task: "x", OutputFiles: []string{"*.py"}, Check: "true", MaxRetries: new(5)},
		map[string]string{"a.py": "one\ntwo\n", "b.py": "untouched\n", "secret.txt": "hidden\n"})
	testenv.Must(t, err)
	if text := ask(in).Model.Prompt; strings.Contains(text, "hidden") || !strings.Contains(text, "untouched") {
		t.Errorf("the worker should see exactly the files that it may write:\n%s", text)
	}
	respond(t, in, replace("a.py", "one", "first"))
	respond(t, in, Response{Check: tasks.CheckResult{Output: "Still two."}})
	respond(t, in, replace("a.py", "nowhere", "x"))
	holds(t, ask(in).Model.Prompt, "first\ntwo", "Still two.", "could not be used")

	respond(t, in, replace("a.py", "two", "second"))
	check := ask(in).Check
	testenv.Same(t, check.Files, map[string]string{"a.py": "first\nsecond\n"})
	testenv.Same(t, check.Changed, []string{"a.py"})
	respond(t, in, Response{Check: tasks.CheckResult{Passed: true}})
	holds(t, ask(in).Model.Prompt, "-one", "+first", "-two", "+second", "untouched")
}

func TestADraftCannotWriteALinkOrAPicture(t *testing.T) {
	for _, path := range []string{"link", "link/x.py", "logo.png", "A.PY", ".env"} {
		in, err := inProject(t, tasks.Spec{Task: "x", OutputFiles: []string{"**"}}, map[string]string{"link": "..", "logo.png": "\x00", "a.py": ""})
		testenv.Must(t, err)
		respond(t, in, reply("**"+path+"**\n```\nx = 1\n```\n"))
		if in.Job.Newest().Flaw == "" {
			t.Errorf("%s was written", path)
		}
	}
}

func TestNoChangeIsReviewedAsAnAnswer(t *testing.T) {
	in, err := inProject(t, tasks.Spec{Task: "x", OutputFile: "a.py"}, map[string]string{"a.py": "fine = True\n"})
	testenv.Must(t, err)
	respond(t, in, reply(prompt.NoChange))
	holds(t, ask(in).Model.Prompt, "fine = True", "no change is needed")
	testenv.Same(t, in.draft(), "fine = True\n")
}

func TestStepsSideBySideAreMergedOrConflict(t *testing.T) {
	files := map[string]string{"a.py": "1\n2\n3\n4\n5\n"}
	to := func(content string) change.Set { return change.Between(files, map[string]string{"a.py": content}) }
	task := tasks.Spec{Task: "x", Check: "true"}
	in, err := inProject(t, task, files, to("one\n2\n3\n4\n5\n"), to("1\n2\n3\n4\nfive\n"))
	testenv.Must(t, err)
	respond(t, in, reply("Notes."))
	testenv.Same(t, ask(in).Check.Files, map[string]string{"a.py": "one\n2\n3\n4\nfive\n", "output.txt": "Notes."})

	if _, err := inProject(t, task, files, to("one\n2\n3\n4\n5\n"), to("uno\n2\n3\n4\n5\n")); err == nil {
		t.Error("two steps changed one line, and there was no conflict")
	}
}

func TestADraftCannotReplaceTheChecksFiles(t *testing.T) {
	task := tasks.Spec{Task: "x", OutputFiles: []string{"*.py"}, Check: "true", Files: map[string]string{"test_x.py": "strict\n"}}
	project, weaken := map[string]string{"a.py": "a\n", "test_x.py": "older\n"}, reply("test_x.py\n```\npass\n```")
	in, err := inProject(t, task, project)
	testenv.Must(t, err)
	respond(t, in, weaken)
	holds(t, in.Job.Newest().Flaw, "belongs to the automatic check")
	respond(t, in, reply(prompt.NoChange))
	testenv.Same(t, ask(in).Check.Files, map[string]string{"a.py": "a\n", "test_x.py": "strict\n"})

	task.OutputFiles = []string{"*.py", "test_x.py"}
	in, err = inProject(t, task, project)
	testenv.Must(t, err)
	respond(t, in, weaken)
	testenv.Same(t, ask(in).Check.Files, map[string]string{"test_x.py": "pass\n"})
}
