package taskfile_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/taskfile"
)

var extensions = []string{".csv", ".tsv", ".json", ".jsonl", ".yaml", ".txt", ""}

func seed(f *testing.F, contents ...string) {
	for _, test := range badFiles {
		contents = append(contents, test[0][:min(len(test[0]), 200)])
	}
	for i, content := range contents {
		f.Add(content, uint8(i))
	}
}

// Whatever loads must stream again without an error, and hold only valid tasks.
func FuzzTasks(f *testing.F) {
	seed(f, "Title\n\ntask;name\n\"a\nb\";c\n", "task\tname\na\tb", `{"tasks": [{"task": "a"}]}`, request(`"input":"a"`),
		"steps:\n- &a {task: a}\n- <<: *a\n  needs: []", "a\nb", "sep=;\ntask\na")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content string, format uint8) {
		in, err := taskfile.Load(taskfile.Options{File: writeIn(t, dir, "tasks"+extensions[int(format)%len(extensions)], content)})
		if err != nil {
			mentions(t, err.Error(), "tasks")
			return
		}
		defer in.Close()
		for _, s := range specs(t, in) {
			if err := spec.Validate(s); err != nil {
				t.Error(err)
			}
		}
	})
}

// Whatever loads must render, and survive being stored as JSON.
func FuzzRows(f *testing.F) {
	seed(f, "Title\na,b\n1,\"2\n3\"\n", "a\tb\n1\t2", `[{"a": [1, {"b": null}]}]`, `{"a": 1e400}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content string, format uint8) {
		in, err := taskfile.Load(taskfile.Options{Task: "x {{a}}", Rows: writeIn(t, dir, "rows"+extensions[int(format)%len(extensions)], content)})
		if err != nil {
			mentions(t, err.Error(), "rows")
			return
		}
		defer in.Close()
		for _, row := range collect(t, in.Rows) {
			if _, err := spec.Render(in.Tasks[0], row); err != nil {
				t.Error(err)
			}
			if _, err := json.Marshal(row); err != nil {
				t.Error(err)
			}
		}
	})
}

// BenchmarkLoad validates 100,000 tasks, and streams them once more as a submission does.
func BenchmarkLoad(b *testing.B) {
	text := strings.Repeat("words ", 16)
	for _, format := range []struct{ name, start, line, end string }{
		{"txt", "", "%d " + text + "\n", ""},
		{"csv", "name,task\n", "%d," + text + "\n", ""},
		{"jsonl", "", `{"name": "%d", "task": "` + text + "\"}\n", ""},
		{"json", `{"tasks": [`, `{"name": "%d", "task": "` + text + "\"},\n", `{"task": "last"}]}`},
	} {
		b.Run(format.name, func(b *testing.B) {
			var content strings.Builder
			for i := range 100_000 {
				fmt.Fprintf(&content, format.line, i)
			}
			path := write(b, "tasks."+format.name, format.start+content.String()+format.end)
			b.ReportAllocs()
			for b.Loop() {
				for _, err := range load(b, taskfile.Options{File: path}).Stream {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
