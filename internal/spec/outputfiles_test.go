package spec

import (
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/tasks"
)

func TestOutputFilesStayInTheirFolder(t *testing.T) {
	t.Parallel()
	testenv.Must(t, Validate(tasks.Spec{Task: "x", OutputFiles: []string{"./a.go", "a.go", "src/**", "{a.go,b.go}", `app/\[id\].tsx`, "Smith, John.md"}}))
	for entries, want := range map[string]string{
		"/etc/x": "leaves", "a/../../x": "leaves", `src\main.go`: "backslash", "a//b": "without a name", "src/": "folder", ".GIT/**": ".git",
		"a/.env": ".env", "a[": "malformed", "a.go|A.go": "only in case", "a.go, b.go": "several", "{{path}}": "no rows",
	} {
		if err := Validate(tasks.Spec{Task: "x", OutputFiles: strings.Split(entries, "|")}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", entries, err, want)
		}
	}
	if Validate(tasks.Spec{Task: "x", OutputFile: "a", OutputFiles: []string{"b"}}) == nil {
		t.Error("output_file was accepted together with output_files")
	}
}

func TestAValueInOutputFilesIsALiteralName(t *testing.T) {
	t.Parallel()
	row := tasks.Row{{Column: "dir", Value: "."}, {Column: "stem", Value: "[id]"}}
	task, err := Render(tasks.Spec{Task: "{{stem}}", OutputFiles: []string{"{{dir}}/{{stem}}.*", "out/{{dir}}/x"}}, row)
	testenv.Must(t, err)
	testenv.Same(t, task, tasks.Spec{Task: "[id]", OutputFiles: []string{`\[id\].*`, "out/x"}})
}
