package taskfile_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/taskfile"
	"github.com/redraft/redraft/tasks"
)

func TestEveryFormGivesTheSameTasks(t *testing.T) {
	t.Parallel()
	want := []tasks.Spec{
		{Task: `Café, "hot"`, Name: "007", Temperature: new(0.5), Review: new(true)},
		{Task: "Two\nlines; one task"},
	}
	const (
		header = "task,name,temperature,review\n"
		first  = `"Café, ""hot""",007,0.5,true` + "\n"
		second = "\"Two\nlines; one task\",,,\n"
		csv    = header + first + second
		tsv    = "task\tname\ttemperature\treview\n\"Café, \"\"hot\"\"\"\t007\t0.5\tyes\n\"Two\nlines; one task\"\t\t\t\n"
		semi   = "Task;Name;Temperature;Review\n\"Café, \"\"hot\"\"\";007;0,5;VERDADEIRO\n\"Two\nlines; one task\";;;\n"
		one    = `{"task": "Café, \"hot\"", "name": "007", "temperature": 0.5, "review": true}`
		two    = `{"task": "Two\nlines; one task", "name": null, "model": ""}`
		yaml   = "- task: Café, \"hot\"\n  name: 007\n  temperature: .5\n  review: yes\n- task: |-\n    Two\n    lines; one task\n  model:\n"
	)
	forms := map[string]string{
		"plain.csv":      csv,
		"excel.CSV":      "\ufeff" + strings.ReplaceAll(csv, "\n", "\r\n") + ",,,\r\n\r\n",
		"mac.csv":        strings.ReplaceAll(csv, "\n", "\r"),
		"legacy.csv":     encode(t, charmap.Windows1252, semi),
		"stated.csv":     "sep=;\n" + semi,
		"titled.csv":     "Tasks, for March\n\n" + csv,
		"task-title.csv": "Task,,,\n" + csv,
		"spaced.csv":     " TASK , Name ,Temperature,  review\n" + first + second,
		"joined.csv":     "\ufeff" + header + first + "\ufeff" + header + second,
		"indexed.csv":    "," + header + "0," + first + "1," + second,
		"short.csv":      header + first + "\"Two\nlines; one task\"",
		"wide.tsv":       encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), tsv),
		"unmarked.tsv":   encode(t, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), tsv),
		"excel.txt":      encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), tsv),
		"lines.jsonl":    "\ufeff" + one + "\r\n\r\n" + two,
		"lines.json":     one + "\n" + two + "\n",
		"list.json":      "[" + one + ",\n" + two + "]",
		"list.jsonl":     "[\n" + one + ",\n" + two + "]",
		"document.json":  `{"tasks": [` + one + "," + two + `]}`,
		"list.yml":       yaml,
		"document.yaml":  "# Spring\n---\ntasks:\n" + yaml + "---\n",
	}
	for name, content := range forms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, options := range []taskfile.Options{{File: write(t, name, content)}, {File: "-", Stdin: strings.NewReader(content)}} {
				in := load(t, options)
				testenv.Same(t, specs(t, in), want)
				testenv.Same(t, specs(t, in), want) // A stream can be read again.
			}
		})
	}
}

func TestTextStaysWhole(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		content string
		want    []string
	}{
		"list.txt":    {"[a] Tell me your name, age\r\n\r\n  # Not a comment \ntodo: shop", []string{"[a] Tell me your name, age", "# Not a comment", "todo: shop"}},
		"words.txt":   {"Write a poem\nTask\nReview, check\n", []string{"Write a poem", "Task", "Review, check"}},
		"key.txt":     {"todo: shop\nname\n", []string{"todo: shop", "name"}},
		"one.csv":     {"task\nSay hi, \"Bob\", now\na; b\n\"c,d\"\n", []string{`Say hi, "Bob", now`, "a; b", "c,d"}},
		"stated.csv":  {"sep=;\ntask\nf(a,b)\n", []string{"f(a,b)"}},
		"inch.csv":    {"task,name\nA 5\" disk,\nA 3\" disk,\n", []string{`A 5" disk`, `A 3" disk`}},
		"bare.tsv":    {"task\tname\n\"Yes,\" he said\t\n", []string{`"Yes," he said`}},
		"typed.csv":   {"name, task\na, \"b, c\"\nd, e\n", []string{"b, c", "e"}},
		"scalars.yml": {"- task: yes\n- task: 1.10\n- task: 0x1F\n- task: 2026-01-02\n", []string{"yes", "1.10", "0x1F", "2026-01-02"}},
		"merged.yml":  {"- &a {task: one}\n- <<: *a\n- <<: *a\n  task: two\n", []string{"one", "one", "two"}},
		"braces.json": {`{"task": "{{a}} \\{{"}`, []string{`{{a}} \{{`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var got []string
			for _, s := range specs(t, load(t, taskfile.Options{File: write(t, name, test.content)})) {
				got = append(got, s.Task)
			}
			testenv.Same(t, got, test.want)
		})
	}
}

// A field that is added to tasks.Spec fails here until a file can set it.
func TestEveryFieldIsRead(t *testing.T) {
	t.Parallel()
	steps := []tasks.Spec{{Task: "first", Name: "a"}, {
		Task: "t", Name: "n", SystemPrompt: "s", ReviewCriteria: "r", MaxRetries: new(0), AutoRetry: new(false),
		Review: new(false), RequireApproval: true, Model: "m", EscalateTo: "e", Temperature: new(0.0), MaxTokens: 9,
		Reviewer: "r", ReviewEffort: "high", Screener: "s",
		ReasoningEffort: "low", ContextFiles: []string{"tasks.json"}, OutputFile: "a.py", Check: "true",
		Files: map[string]string{"b.py": "x"}, CheckTimeout: tasks.Duration(time.Second), Needs: []string{"a"}, Critical: true,
	}, {Task: "last", UsePreviousOutput: true, OutputFiles: []string{"*.py"}},
		{Task: "data", Attachments: []string{"a.png"}, OutputSchema: json.RawMessage(`{"type":"object"}`)}}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[tasks.Spec]()) {
		if !slices.ContainsFunc(steps, func(s tasks.Spec) bool { return !reflect.ValueOf(s).FieldByIndex(field.Index).IsZero() }) {
			t.Errorf("%s is not covered", field.Name)
		}
	}
	data, err := json.Marshal(map[string][]tasks.Spec{"steps": steps})
	if err != nil {
		t.Fatal(err)
	}
	testenv.Same(t, load(t, taskfile.Options{File: write(t, "tasks.json", string(data))}).Steps, steps)
}

func TestCellsAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeIn(t, dir, "a.md", "a")
	writeIn(t, dir, "b.md", "b")
	path := writeIn(t, dir, "tasks.tsv", "task\tMax Retries\tmax-tokens\tCheck\tcheck timeout\tContext Files\tfiles\tReasoningEffort\n"+
		"x\t3.0\t4,096\ttrue\t1,5\ta.md; b.md\t{\"t.py\": \"1\"}\tHigh\n")
	in := load(t, taskfile.Options{File: path})
	testenv.Same(t, in.Dir, dir)
	testenv.Same(t, specs(t, in), []tasks.Spec{{
		Task: "x", MaxRetries: new(3), MaxTokens: 4096, Check: "true", CheckTimeout: tasks.Duration(1500 * time.Millisecond),
		ContextFiles: []string{"a.md", "b.md"}, Files: map[string]string{"t.py": "1"}, ReasoningEffort: "high",
	}})
}

func TestBatchAPIRequests(t *testing.T) {
	t.Parallel()
	in := load(t, taskfile.Options{File: write(t, "batch.jsonl", `
{"custom_id":"r-1","method":"POST","url":"/v1/chat/completions","body":{"model":"m","temperature":0,"max_completion_tokens":50,"top_p":0.9,"n":1,"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]}]}}
{"custom_id":2,"url":"/v1/responses","body":{"instructions":"Be kind.","input":"c","max_output_tokens":7,"reasoning":{"effort":"low"}}}
`)})
	testenv.Same(t, specs(t, in), []tasks.Spec{
		{Name: "r-1", Task: "a\n\nb", SystemPrompt: "Be brief.", Model: "m", Temperature: new(0.0), MaxTokens: 50},
		{Name: "2", Task: "c", SystemPrompt: "Be kind.", MaxTokens: 7, ReasoningEffort: "low"},
	})

	mentions(t, strings.Join(in.Notes, "\n"), `ignored "top_p"`)
}

func TestABatchAPIFormatIsAskedForInTheTask(t *testing.T) {
	t.Parallel()
	const plain, schema = "x\n\nReply with JSON alone, without a code fence.", " It must match this JSON Schema:\n" + `{"type":"array"}`
	for parameter, want := range map[string]string{
		`"response_format":{"type":"text"}`:                                                             "x",
		`"response_format":{"type":"json_object"}`:                                                      plain,
		`"response_format":{"type":"json_schema","json_schema":{"name":"n","schema":{"type":"array"}}}`: plain + schema,
		`"text":{"format":{"type":"json_schema","schema":{"type":"array"}}}`:                            plain + schema,
	} {
		in := load(t, taskfile.Options{File: write(t, "batch.jsonl", request(parameter+`,"input":"x"`))})
		testenv.Same(t, specs(t, in)[0].Task, want)
	}
}

func TestChoicesAreNoted(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ content, note string }{
		"title.csv":   {"March\ntask,name\na,b\n", `skipped title line 1, "March"`},
		"legacy.txt":  {"caf\xe9\n", "read as Windows-1252"},
		"short.csv":   {"task,name\nTwo\nlines,b\n", "line 2 has fewer cells"},
		"long.csv":    {"task,name\na,b\nc,d,\n", "line 3 has more cells"},
		"total.csv":   {"task,max_retries\na,1\nTotal,1\n", "line 3 looks like a row of totals"},
		"comment.yml": {"task: Fix bug #12\n", `"#12" on line 1 is a comment`},
		"bare":        {"a\nb\n", "a task a line"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mentions(t, strings.Join(load(t, taskfile.Options{File: write(t, name, test.content)}).Notes, "\n"), test.note)
		})
	}
}
