package spec_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

var sampleRow = tasks.Row{
	{Column: "id", Value: "007"},
	{Column: "code", Value: `{{id}} \{{`},
	{Column: " Prec\u0327o\nfinal ", Value: "1,50"},
	{Column: "Price (USD)", Value: "2"},
	{Column: "none", Value: "null", Literal: true},
	{Column: "word", Value: "null"},
	{Column: "Kind", Value: "upper"},
	{Column: "kind", Value: "lower"},
}

func TestPlaceholders(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"{{id}}{{ id }}{{ID}}":       "007007007",
		"{{code}}":                   `{{id}} \{{`,
		"{{preço final}}":            "1,50",
		"{{Price (USD)}}":            "2",
		"<{{none}}> {{word}}":        "<> null",
		"{{Kind}} {{kind}}":          "upper lower",
		`\{{id}} \{{other}} \n`:      `{{id}} {{other}} \n`,
		"{{{id}}} {{{{id}}}}":        "{007} {{007}}",
		"{{1,2}} {{1}} {{.Name}}":    "{{1,2}} {{1}} {{.Name}}",
		"{{}} {{a|b}} {{\nid}} {{id": "{{}} {{a|b}} {{\nid}} {{id",
	} {
		if got, err := spec.Render(tasks.Spec{Task: text}, sampleRow); err != nil || got.Task != want {
			t.Errorf("%q gave %q, %v; want %q", text, got.Task, err, want)
		}
	}
}

func TestRenderFillsOnlyItsFields(t *testing.T) {
	t.Parallel()
	with := func(id string) tasks.Spec {
		return tasks.Spec{
			Task: id, Name: id, SystemPrompt: id, ReviewCriteria: id, OutputFile: id, Files: map[string]string{"{{id}}": id},
			Check: "{{id}}", ContextFiles: []string{"{{id}}"}, Needs: []string{"{{id}}"},
		}
	}
	template := with("{{id}}")
	got, err := spec.Render(template, sampleRow)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]tasks.Spec{with("{{id}}"), with("007")}, []tasks.Spec{template, got}); diff != "" {
		t.Error(diff)
	}
}

func TestRenderRefuses(t *testing.T) {
	t.Parallel()
	row := append(tasks.Row{{Column: "large", Value: strings.Repeat("x", 1<<20)}, {Column: "up", Value: ".."}}, sampleRow...)
	for _, test := range []struct {
		template     tasks.Spec
		field, words string
	}{
		{tasks.Spec{Name: "{{cdoe}}"}, "name", `did you mean "code"?`},
		{tasks.Spec{Task: "{{end}}"}, "task", `write \{{`},
		{tasks.Spec{Task: "{{KIND}}"}, "task", `could be the column "Kind" or "kind"`},
		{tasks.Spec{Task: strings.Repeat("{{large}}", 1000)}, "task", "4 MiB"},
		{tasks.Spec{OutputFile: "{{up}}/a"}, "output_file", "leaves its folder"},
		{tasks.Spec{OutputFile: "{{none}}"}, "output_file", "without a name"},
	} {
		_, err := spec.Render(test.template, row)
		wantProblem(t, err, test.field, test.words)
	}
}

// Any text survives when its braces are escaped, and as a value.
func FuzzRender(f *testing.F) {
	for _, text := range []string{"{{a}}", `\{{a}}`, "{{{a}}}", "[][]int{{1,2}}"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		row := tasks.Row{{Column: "a", Value: text}}
		_, _ = spec.Render(tasks.Spec{Task: text}, row) // It may fail, but not panic.
		got, err := spec.Render(tasks.Spec{Task: strings.ReplaceAll(text, "{{", `\{{`), Name: "{{a}}"}, row)
		if err != nil || got.Task != text || got.Name != text {
			t.Errorf("got %q and %q, %v", got.Task, got.Name, err)
		}
	})
}
