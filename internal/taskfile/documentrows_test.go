package taskfile_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/taskfile"
	"github.com/redraft/redraft/tasks"
)

func rowsAsJSON(t *testing.T, s tasks.Submission) string {
	t.Helper()
	encoded, err := json.Marshal(collect(t, s.Rows))
	testenv.Must(t, err)
	return string(encoded)
}

func TestRowsMayStandInTheFile(t *testing.T) {
	t.Parallel()
	const rows = `[{"id":"007","more":[1.50,true]},{"id":"8","more":null}]`
	const yamlRows = "rows:\n- {id: 007, more: [1.50, true]}\n- {id: 8, more: }\n"
	for _, file := range [][2]string{
		{"a.json", `{"rows": ` + rows + `, "tasks": [{"task": "x {{id}}"}]}`},
		{"a.json", `{"steps": [{"task": "x {{id}}"}], "rows": ` + rows + `}`},
		{"a.json", `{"task": "x {{id}}", "rows": ` + rows + `, "budget": 1}`},
		{"a.json", `[{"task": "x {{id}}", "rows": ` + rows + `}]`},
		{"a.jsonl", `{"task": "x {{id}}", "rows": ` + rows + `}`},
		{"a.yaml", yamlRows + "task: x {{id}}"},
		{"a.yaml", yamlRows + "steps:\n- task: x {{id}}"},
	} {
		in := load(t, taskfile.Options{File: write(t, file[0], file[1])})
		testenv.Same(t, append(in.Tasks, in.Steps...), []tasks.Spec{{Task: "x {{id}}"}})
		testenv.Same(t, rowsAsJSON(t, in.Submission), rows)
		if file[0] == "a.json" {
			request, err := taskfile.Parse("request", []byte(file[1]))
			testenv.Must(t, err)
			testenv.Same(t, rowsAsJSON(t, request), rows)
		}
	}
}

func TestTheRowsFlagBeatsTheFilesRows(t *testing.T) {
	t.Parallel()
	in := load(t, taskfile.Options{
		File: write(t, "a.yaml", "task: x {{rows}}\nrows: [{other: 1}]"),
		Rows: write(t, "rows.csv", "rows,attachments,output_schema\n1,2,3\n"),
	})
	testenv.Same(t, rowsAsJSON(t, in.Submission), `[{"rows":"1","attachments":"2","output_schema":"3"}]`)
	mentions(t, strings.Join(in.Notes, "\n"), "--rows replaces its own rows")
}

func TestTheFilesRowsMeetEachFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeIn(t, dir, "a.md", "text")
	const template = "each: '*.md'\ntask: x {{path}} {{lang}}\n"
	in := load(t, taskfile.Options{File: writeIn(t, dir, "a.yaml", template+"rows: [lang: fr]")})
	testenv.Same(t, []string{in.Each, rowsAsJSON(t, in.Submission)}, []string{"*.md", `[{"lang":"fr"}]`})
	mentions(t, refusal(t, taskfile.Options{File: writeIn(t, dir, "b.yaml", template+"rows: [{lang: fr, path: b}]")}), `"path"`)
}

func TestBadRowsInAFileAreRefusedWithTheirPlace(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"task: x {{idd}}\nrows:\n- id: 1":           `line 3: task: `,
		"task: x {{a b}}\nrows:\n- a b: 1\n- c: 2":  `line 4: `,
		"task: x\nrows:\n- {price: 1,50}":           `line 3: YAML takes "50" for a key`,
		"task: x\nrows: []":                         "has no rows",
		"task: x\nrows: [a]":                        `line 2: has "a" where a row belongs`,
		"task: x\nrows: {id: [1]}":                  "line 2: rows: must be a list of objects",
		"task: x\nrows: products.csv":               "given with --rows",
		"- {task: x, rows: [id: 1]}\n- {task: y}\n": `line 1: "rows" belongs at the top`,
	} {
		mentions(t, refusal(t, taskfile.Options{File: write(t, "a.yaml", content)}), want)
	}
}

// manyRows is a request with more values in its rows than one task or row may have.
func manyRows(task string) []byte {
	return []byte(`{"rows": [` + strings.Repeat(`{"a":1,"b":2},`, 99_999) + `{"a":1,"b":2}], "task": "` + task + `"}`)
}

func TestManyRowsAreStreamedAndTheirExpansionIsBounded(t *testing.T) {
	t.Parallel()
	request, err := taskfile.Parse("request", manyRows("{{a}}"))
	testenv.Must(t, err)
	testenv.Same(t, len(collect(t, request.Rows)), 100_000)

	if _, err = taskfile.Parse("request", manyRows(strings.Repeat("x", 1<<20))); err == nil {
		t.Fatal("100 GiB of tasks were accepted")
	}
	mentions(t, err.Error(), "expands past 256 MiB with its rows")
}

func TestANewerFieldDoesNotMakeAListATable(t *testing.T) {
	t.Parallel()
	in := load(t, taskfile.Options{File: write(t, "a.txt", "Attachments, receipts\nRows, columns\n")})
	testenv.Same(t, specs(t, in), []tasks.Spec{{Task: "Attachments, receipts"}, {Task: "Rows, columns"}})
}
