package taskfile_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/taskfile"
	"github.com/redraft/redraft/tasks"
)

func aliasBomb() string {
	text := "- &a0 [x, x]\n"
	for i := range 40 {
		text += fmt.Sprintf("- &a%d [*a%d, *a%d]\n", i+1, i, i)
	}
	return text
}

func request(body string) string { return `{"custom_id":"a","body":{` + body + `}}` }

// badFiles maps a file's name to its content, and then to what its error must say.
var badFiles = map[string][]string{
	"typo.jsonl":      {"{\"task\":\"a\"}\n{\"task\":\"b\",\"review_critreia\":\"c\"}", `line 2: unknown field "review_critreia"; did you mean "review_criteria"?`},
	"broken.jsonl":    {"{\"task\":\n{\"task\":\"b\"}\n{\"task\":\"c\"} x\n", "line 1: is not valid JSON", "line 3: is not valid JSON"},
	"field.json":      {"[{\n\"task\": \"a\",\n\"max_retries\": -1\n}]", "line 3: max_retries: is -1"},
	"comma.json":      {"[\n{\"task\": \"a\"}\n\n{\"task\": \"b\"}]", "line 4: is not valid JSON"},
	"cut.json":        {"{\"tasks\": [\n{\"task\": \"a\"}", "line 2: is not valid JSON: it ends"},
	"trailing.json":   {"[{\"task\": \"a\"}]\n[{\"task\": \"b\"}]", "line 2: has more after"},
	"twice.json":      {"{\"task\": \"a\",\n\"task\": \"b\"}", `line 2: "task" is set twice`},
	"lists.json":      {`{"tasks": [{"task": "a"}], "tasks": []}`, `"tasks" is set twice`},
	"both.json":       {`{"tasks": [{"task": "a"}], "steps": []}`, `both "tasks" and "steps"`},
	"outside.json":    {`{"tasks": [{"task": "a"}], "model": "m"}`, `under "defaults"`},
	"budget.json":     {`{"tasks": [{"task": "a"}], "budget": 0, "max_workers": -1}`, "budget: is 0", "max_workers: cannot be negative"},
	"timeout.yaml":    {"task: a\ncheck: b\ncheck_timeout: 0\n", "line 3: check_timeout: is 0"},
	"last-comma.json": {"[{\"task\": \"a\"},\n]", "line 2: is not valid JSON", "no comma after the last"},
	"break.json":      {"{\"task\": \"a\nb\"}", "line 1: is not valid JSON", `\n for a line break`},
	"list-key.yaml":   {"name: a\nstep:\n  - task: b\n", `line 2: unknown field "step"; did you mean "steps"?`},
	"list-case.yaml":  {"Tasks:\n  - task: b\n", `did you mean "tasks"?`},
	"remarks.csv":     {"task,Remarks\na,b\n", `unknown field "Remarks"; remove it`},
	"string.json":     {`["a"]`, `has "a" where a task's fields belong`},
	"bool.json":       {`{"task": "a", "check": true}`, "check: must be text"},
	"none.json":       {`[]`, "has no tasks"},
	"step.json":       {`[{"task": "a", "critical": true}]`, "critical: is only for the steps"},
	"escape.json":     {`[{"task": "a", "output_file": "../x"}]`, `output_file: "../x" leaves its folder`},
	"context.json":    {`[{"task": "a", "context_files": ["../x", "gone.md"]}]`, `"../x" leaves`, `"gone.md" cannot be read`},
	"deep.json":       {`{"task": ` + strings.Repeat("[", 10_000), "nested more than 64"},
	"needs.yaml":      {"steps:\n  - task: a\n  - task: b\n    needs: [nowhere]\n", `line 4: needs: "nowhere" is not the name of a step`},
	"defaults.yaml":   {"defaults:\n  temperature: 7\ntasks:\n  - task: a\n", "line 2: temperature: is 7"},
	"twice.yaml":      {"task: a\ntask: b\n", `line 2: "task" is set twice`},
	"colon.yaml":      {"- task: a\n- task: Write: b\n", "line 2: is not valid YAML", "in quotes"},
	"first.yaml":      {"task: Write: b\n", "line 1: is not valid YAML"},
	"indent.yaml":     {"tasks:\n  - task: a\n  - task: b\n   name: c\n", "line 4: is not valid YAML", "indentation"},
	"open.yaml":       {"- task: a\n- task: \"b\n- task: c\n", "line 2: is not valid YAML", "quote left open"},
	"bold.yaml":       {"- task: a\n- task: *bold x\n", "line 2: is not valid YAML"},
	"template.yaml":   {"task: {{code}}\n", "line 1", "starts with {{ in quotes"},
	"bang.yaml":       {"task: é\ncheck: ! grep TODO output.txt\n", `line 2: YAML drops the "!"`},
	"tag.yaml":        {"task: !urgent do it\n", `"!urgent" for a tag`},
	"two.yaml":        {"task: a\n---\ntask: b\n", "line 3: starts a second document"},
	"bomb.yaml":       {aliasBomb(), "aliases that expand"},
	"loop.yaml":       {"&a [*a]", "aliases that expand"},
	"deep.yaml":       {strings.Repeat("[", 100) + strings.Repeat("]", 100), "nested more than 64"},
	"empty.csv":       {"\ufeff\r\n", "is empty"},
	"header.csv":      {"task,name\n", "has no tasks"},
	"prompt.csv":      {"prompt;name\na;b\n", `line 1: unknown field "prompt"; did you mean "task"?`},
	"prompt.txt":      {"prompt\tname\na\tb\n", `did you mean "task"?`},
	"headless.csv":    {"Write a poem\nWrite a song\n", `has no column "task"`},
	"twice.csv":       {"task,Max Retries,max_retries\na,1,2\n", `"max_retries" twice`},
	"ragged.csv":      {"task,name\n\"a\nb\",c\nd,e,f\n", "line 4: does not match the header on line 1", "put quotes around"},
	"shifted.csv":     {"task,name\na,b\nWrite 1,000 words,\n", "line 3: does not match the header"},
	"shifted-1st.csv": {"task,name\nWrite 1,000 words,\na,b\n", "line 2: does not match the header"},
	"call.csv":        {"task,name\na,b\nCall f(x,y),\n", "line 3: does not match the header"},
	"sentence.csv":    {"task,name\nWrite a poem, then a song\n", `line 2: " then a song" could be the end of "task"`},
	"one.csv":         {"task\nWrite a poem,2\n", "line 2", "sep=;"},
	"nameless.csv":    {"task,,name\na,b,c\n", "column 2, which has no name"},
	"sorted.csv":      {"a,1\nb,2\ntask,name\nz,3\n", "line 1: looks like data"},
	"open.csv":        {"task,name\n\"a,b\nc,d\n", "line 2: has a quote that is never closed"},
	"quote.csv":       {"task,name\n\"a\" b,c\n", "line 2: has text after the quote"},
	"thousand.csv":    {"task;max_tokens\na;2.000\n", `"2.000" could be 2000 or 2`},
	"number.csv":      {"task,temperature,max_retries,review\na,NaN,1.5,maybe\n", "must be a number", "must be a whole number", "must be true or false"},
	"mixed.txt":       {"café\ncaf\xe9\n", "line 2: holds bytes that are not UTF-8"},
	"fenced.txt":      {"```\na\n```\n", "line 1: starts a Markdown code block"},
	"book.xlsx":       {"PK\x03\x04", "is damaged"},
	"renamed.csv":     {"PK\x03\x04\x00", "is damaged"},
	"prompt.md":       {"# Write\nA poem.\n", "no known format"},
	"embed.jsonl":     {`{"custom_id":"a","url":"/v1/embeddings","body":{"input":"x"}}`, `url: "/v1/embeddings" is not a task`},
	"turns.jsonl":     {request(`"messages":[{"role":"assistant","content":"x"}]`), `role "assistant"`},
	"image.jsonl":     {request(`"messages":[{"role":"user","content":[{"type":"image_url"}]}]`), "text only"},
	"tools.jsonl":     {request(`"input":"x","tools":[{}]`), "tools: has no counterpart"},
}

func TestBadFilesNameThePlaceAndTheFix(t *testing.T) {
	t.Parallel()
	for name, test := range badFiles {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mentions(t, refusal(t, taskfile.Options{File: write(t, name, test[0])}), append([]string{name}, test[1:]...)...)
		})
	}
}

func TestJSONOnOneLineNamesTheTaskInPlaceOfTheLine(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		`[{"task":"a","max_retries":99},{"task":"b"},{"task":"c","max_retries":99}]` + "\r\n": "body task 1: max_retries: is 99; it must be from 0 to 20\n" +
			"body task 3: max_retries: is 99; it must be from 0 to 20",
		`{"tasks":[{"task":"a"},{"tsak":"b"}]}`:                               `body task 2: unknown field "tsak"; did you mean "task"?`,
		`{"steps":[{"task":"a"},{"task":"b","needs":["Step 2"]}]}`:            "body step 2: needs: ",
		`{"tasks":[{"task":"a"},{"task":"b"}],"defaults":{"max_retries":99}}`: "body: max_retries: is 99; it must be from 0 to 20",
		`[{"task":"a"},{"task":"b","task":"c"}]`:                              `body near byte 37: "task" is set twice`,
		`[{"task":"a"}{"task":"b"}]`:                                          "body near byte 13: is not valid JSON",
		"[{\"task\":\"a\"},\n{}]":                                             "body line 2: task: is missing",
	} {
		_, err := taskfile.Parse("body", []byte(body))
		if got := fmt.Sprint(err); !strings.HasPrefix(got, want) || strings.Count(got, "\n") != strings.Count(want, "\n") {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
	rows := write(t, "rows.json", `[{"a":1},{"b":2},3]`)
	mentions(t, refusal(t, taskfile.Options{Task: "{{a}}", Rows: rows}), "rows.json row 2: task: ", `rows.json row 3: has "3" where a row belongs`)
}

func TestLimits(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		start, piece string
		times        int
		end, want    string
	}{
		"task.json":   {`{"task": "`, "x", 5 << 20, `"}`, "4 MiB"},
		"line.txt":    {"", "x", 33 << 20, "", "4 MiB"},
		"values.json": {`{"task": [`, "0,", 200_001, "0]}", "200,000 values"},
		"cells.csv":   {"task\n", ",", 30_000, "", "20,000 cells"},
		"steps.yaml":  {"steps:\n", "- task: a\n", 1001, "", "1,000 steps"},
		"large.yaml":  {"", "- task: a\n", 1 << 20, "", "use JSONL"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			message := refusal(t, taskfile.Options{File: write(t, name, test.start+strings.Repeat(test.piece, test.times)+test.end)})
			if mentions(t, message, test.want); len(message) > 500 {
				t.Errorf("the message has %d bytes", len(message))
			}
		})
	}
}

func TestTwentyErrorsAtOnce(t *testing.T) {
	t.Parallel()
	path := write(t, "tasks.jsonl", strings.Repeat(`{"task": "a", "review": "`+strings.Repeat("x", 999)+"\"}\n", 50))
	_, err := taskfile.Load(taskfile.Options{File: path})
	first, ok := errors.AsType[*taskfile.Error](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	testenv.Same(t, *first, taskfile.Error{File: path, Line: 1, Field: "review", Message: `must be true or false, not "` + strings.Repeat("x", 60) + `"...`})
	lines := strings.Split(err.Error(), "\n")
	testenv.Same(t, lines[20:], []string{"there are more errors than these 20"})
}

func TestABadFlagIsSaidOnce(t *testing.T) {
	t.Parallel()
	message := refusal(t, taskfile.Options{File: write(t, "tasks.txt", "a\nb\n"), Defaults: tasks.Spec{MaxRetries: new(99)}})
	testenv.Same(t, message, "command line: max_retries: is 99; it must be from 0 to 20")
}

func TestBadOptions(t *testing.T) {
	t.Parallel()
	mentions(t, refusal(t, taskfile.Options{Task: " "}), "command line: task: is missing")
	mentions(t, refusal(t, taskfile.Options{Task: "a", File: "b"}), "not both")
	mentions(t, refusal(t, taskfile.Options{File: "-", Rows: "-"}), "cannot both come from stdin")
	mentions(t, refusal(t, taskfile.Options{File: "gone.csv"}), "gone.csv: cannot be read")
	mentions(t, refusal(t, taskfile.Options{File: t.TempDir()}), "is a folder")
}
