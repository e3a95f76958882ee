package submit

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

func TestStoredTasksHoldPlainNames(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, name := range []string{"a.md", "a.txt", "b.md"} {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600))
	}
	languages := values(tasks.Row{{Column: "lang", Value: "de"}}, tasks.Row{{Column: "lang", Value: "pt"}})
	for _, c := range []struct {
		entry, output  string
		want, features []string
	}{
		{"*.md", "", []string{"a.md", "b.md"}, nil},
		{"{{stem}}.*", "", []string{"a.md", "a.txt"}, []string{spec.RowPaths}},
		{"b.md", "{{lang}}/{{dir}}/x", []string{"b.md"}, []string{spec.RowPaths}},
	} {
		template := tasks.Spec{Task: "{{path}} {{lang}}", ContextFiles: []string{c.entry}, OutputFile: c.output}
		in, err := newInput(tasks.Submission{Dir: dir, Each: "*.md", Rows: languages, Tasks: []tasks.Spec{template}})
		testenv.Must(t, err)
		stored := &sample{texts: loop.Texts{}}
		batch, err := in.encode(t.Context(), stored, nil)
		testenv.Must(t, err)
		testenv.Same(t, batch.Units, 4)
		testenv.Same(t, batch.Features, c.features)

		task, _, err := in.Plan.Task(2, stored.texts)
		testenv.Must(t, err)
		testenv.Same(t, task.Task, "a.md pt")
		testenv.Same(t, task.ContextFiles, c.want)
		testenv.Same(t, stored.texts[loop.ContextKey(c.want[0])], c.want[0])
	}
}
