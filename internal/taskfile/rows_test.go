package taskfile_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/taskfile"
	"github.com/redraft/redraft/tasks"
)

func TestMain(m *testing.M) {
	// A flag on the command line is parsed later, and so can choose another seed.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestRowsReadAsWritten(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ task, content, want string }{
		"digits.csv":     {"{{id}}", "id, Preço \n007, 1.50 \n", `[{"id":"007"," Preço ":" 1.50 "}]`},
		"padded.csv":     {"{{id}}", "id, name\n1, a\n", `[{"id":"1"," name":"a"}]`},
		"semi.csv":       {"{{id}}", "id;Price, EUR\n1;2,5\n", `[{"id":"1","Price, EUR":"2,5"}]`},
		"title.csv":      {"{{id}}", "Products\nid,name\n1,a\n", `[{"id":"1","name":"a"}]`},
		"wide-title.csv": {"{{id}}", "Report, March\n\nid,name\n1,a\n", `[{"id":"1","name":"a"}]`},
		"name-title.csv": {"{{product}}", "Product\nproduct;price\na;1\n", `[{"product":"a","price":"1"}]`},
		"half-title.csv": {"{{a}} {{b}}", "a,March\n\na,b\n1,2\n", `[{"a":"1","b":"2"}]`},
		"one.csv":        {"{{name}}", "name\nSmith, J\nDoe, A\n", `[{"name":"Smith, J"},{"name":"Doe, A"}]`},
		"two-titles.csv": {"{{note}}", "Note\nFrom March\nid,note\n1,a\n", `[{"id":"1","note":"a"}]`},
		"key-title.csv":  {"{{name}}", "Name,Spring\nid,name,size\n1,a,2\n", `[{"id":"1","name":"a","size":"2"}]`},
		"prose.csv":      {"{{text}}", "text\na\nArt, text, film\n", `[{"text":"a"},{"text":"Art, text, film"}]`},
		"one-title.csv":  {"{{word}}", "Word\n\nword\na\nword\n", `[{"word":"a"},{"word":"word"}]`},
		"one.tsv":        {"{{n}}", "n\n1,5\n", `[{"n":"1,5"}]`},
		"trailing.csv":   {"{{a}}", "a,b\n1,2,\n3,4,\n", `[{"a":"1","b":"2"},{"a":"3","b":"4"}]`},
		"short.csv":      {"{{b}}!", "a,b\n1\n3,4\n", `[{"a":"1","b":""},{"a":"3","b":"4"}]`},
		"uneven.csv":     {"{{a}}", "a,b\n1,x,,\n2,y\n3,z,,,\n", `[{"a":"1","b":"x"},{"a":"2","b":"y"},{"a":"3","b":"z"}]`},
		"near-title.csv": {"{{id}}", "Report, March\nid,name\n1,a\n", `[{"id":"1","name":"a"}]`},
		"pipes.txt":      {"{{a}}", "a|b\n1|2\n", `[{"a":"1","b":"2"}]`},
		"types.jsonl":    {"{{id}}", `{"id": 12345678901234567890, "b": 1.50, "c": null, "d": {"e": [true]}}`, `[{"id":12345678901234567890,"b":1.50,"c":null,"d":{"e":[true]}}]`},
		"tasks.json":     {"{{tasks}}", `{"tasks": [1], "id": 2}`, `[{"tasks":[1],"id":2}]`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := load(t, taskfile.Options{Task: test.task, Rows: write(t, name, test.content)})
			got, err := json.Marshal(collect(t, in.Rows))
			if err != nil {
				t.Fatal(err)
			}
			testenv.Same(t, string(got), test.want)
		})
	}
}

func TestBadRows(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ task, content, want string }{
		"typo.csv":    {"{{cdoe}}", "id,code\n1,a\n2,b\n", `line 2: task: no column is called "cdoe"; did you mean "code"?`},
		"lacks.jsonl": {"{{a}}", "{\"a\": 1}\n{\"b\": 2}\n", `line 2: task: no column is called "a"`},
		"later.jsonl": {"x {{a ($)}}", "{\"a ($)\": 1}\n{\"b\": 2}\n{\"c\": 3}\n", `line 2: has no column "a ($)"`},
		"first.json":  {"x {{a.b}}", `[{"b": 2}, {"a.b": 1}]`, `row 1: has no column "a.b"`},
		"blank.csv":   {"{{a}}", "a,b\n1,2\n,3\n", "line 3: task: is missing or blank"},
		"decimal.csv": {"{{a}}", "a,b\n1,x\n3,5,\n", "line 3: does not match the header"},
		"comma.csv":   {"{{a}}", "a,b,c\n1,red, large,\n", `line 2: " large" could be the end of "b"`},
		"one.csv":     {"{{a}}", "a\n1,5\n", "line 2: does not match the header"},
		"words.csv":   {"{{name}}", "word\napple\nname\npear\n", "line 1: looks like data"},
		"twice.csv":   {"{{b}}", "a,b, b\n1,2,3\n", `" b" twice`},
		"none.csv":    {"{{a}}", "a\n", "has no rows"},
		"list.json":   {"{{a}}", "[[1]]", "where a row belongs"},
		"rows.yaml":   {"{{a}}", "- a: 1", "rows cannot be YAML"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			message := refusal(t, taskfile.Options{Task: test.task, Rows: write(t, name, test.content)})
			mentions(t, message, name, test.want)
			testenv.Same(t, strings.Count(message, "\n"), 0)
		})
	}
}

func TestANearMissThatStaysGetsANote(t *testing.T) {
	t.Parallel()
	rows := write(t, "rows.csv", "name,Price (USD),1.2\na,1,2\n")
	in := load(t, taskfile.Options{Task: "{{name}} {{Price(USD)}} {{.Name}} {{1,2}} {{f(x)}}", Rows: rows})
	testenv.Same(t, in.Notes, []string{rows + `: "{{Price(USD)}}" names no column, so it stays as it is; did you mean "Price (USD)"?`})
}

func TestATemplateWithoutRowsGetsANote(t *testing.T) {
	t.Parallel()
	in := load(t, taskfile.Options{Task: "Describe {{.Code}} {{product name}}."})
	testenv.Same(t, in.Notes, []string{`command line: there are no rows, so "{{product name}}" is sent as it is`})
	testenv.Same(t, len(load(t, taskfile.Options{Task: "Explain {{.Name}} and {{1,2}}."}).Notes), 0)
}

func TestEveryRowIsTriedOnEveryStep(t *testing.T) {
	t.Parallel()
	options := taskfile.Options{
		File: write(t, "job.yaml", "steps:\n  - task: a {{id}}\n  - task: b\n    output_file: '{{Name?}}.md'\n    check: echo {{id}}\n"),
		Rows: write(t, "good.csv", "id,Name?\n1,a\n2,b\n3,c\n"),
	}
	in := load(t, options)
	testenv.Same(t, []int{len(in.Steps), len(collect(t, in.Rows))}, []int{2, 3})
	mentions(t, strings.Join(in.Notes, "\n"), "rows do not fill in check")

	options.Rows = write(t, "bad.csv", "id,Name?\n1,a\n2,../b\n")
	mentions(t, refusal(t, options), `bad.csv line 3: output_file: "../b.md" leaves its folder`, "job.yaml line 4")
}

func TestAnyTableReadsBackTheSame(t *testing.T) {
	t.Parallel()
	// Left out is what the reader skips on purpose (blank rows, a repeated header, a byte-order
	// mark), and CR, which it takes for a line break.
	text := rapid.StringOf(rapid.RuneFrom([]rune("ab 0,;\t|\"'\\\n{}#=é漢😀")))
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.SliceOfNDistinct(rapid.StringMatching(`[c-zé][c-z ,;]{0,6}[c-z]`), 1, 5, rapid.ID).Draw(t, "columns")
		table := rapid.SliceOfN(rapid.SliceOfN(text, len(columns), len(columns)).Filter(func(cells []string) bool {
			return strings.TrimSpace(strings.Join(cells, "")) != ""
		}), 1, 8).Draw(t, "table")
		var want []tasks.Row
		for _, cells := range table {
			var row tasks.Row
			for i, value := range cells {
				row = append(row, tasks.Cell{Column: columns[i], Value: value})
			}
			want = append(want, row)
		}

		dir, err := os.MkdirTemp("", "rows")
		if err != nil {
			t.Fatal(err)
		}
		defer os.RemoveAll(dir)
		for name, content := range writeTable(t, columns, table, want) {
			if err := os.WriteFile(dir+"/"+name, content, 0o600); err != nil {
				t.Fatal(err)
			}
			in, err := taskfile.Load(taskfile.Options{Task: "Use {{" + strings.Join(columns, "}} {{") + "}}", Rows: dir + "/" + name})
			if err != nil {
				t.Fatalf("%v\n%s", err, content)
			}
			got := collect(t, in.Rows)
			if in.Close(); !slices.EqualFunc(want, got, slices.Equal) {
				t.Fatalf("%s: got %#v from\n%s", name, got, content)
			}
		}
	})
}

func writeTable(t *rapid.T, columns []string, table [][]string, rows []tasks.Row) map[string][]byte {
	files := map[string][]byte{}
	for name, delimiter := range map[string]rune{"comma.csv": ',', "tabs.tsv": '\t', "stated.csv": ';'} {
		var out bytes.Buffer
		if name == "stated.csv" {
			fmt.Fprintln(&out, "sep=;")
		}
		writer := csv.NewWriter(&out)
		writer.Comma, writer.UseCRLF = delimiter, len(table)%2 == 0
		if err := writer.WriteAll(append([][]string{columns}, table...)); err != nil {
			t.Fatal(err)
		}
		files[name] = out.Bytes()
	}
	for _, row := range rows {
		line, err := json.Marshal(row)
		if err != nil {
			t.Fatal(err)
		}
		files["rows.jsonl"] = append(append(files["rows.jsonl"], line...), '\n')
	}
	return files
}
