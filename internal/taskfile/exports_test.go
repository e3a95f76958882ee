package taskfile_test

import (
	"encoding/json"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/taskfile"
)

func TestJSONFromPythonIsExplained(t *testing.T) {
	t.Parallel()
	const frame, null = `orient="records"`, "no NaN, Infinity or None; write null"
	for content, want := range map[string]string{
		`{"a": "x", "b": NaN}`:                                    null,
		`{"a": "x", "b": Infinity}`:                               null,
		`{"a": "x", "b": [-Infinity]}`:                            null,
		`{"a":{"0":"x","1":"y"},"b":{"0":4,"1":9}}`:               frame,
		`{"a":{"0":"x"}}`:                                         frame,
		`{"0":{"a":"x"},"1":{"a":"y"}}`:                           frame,
		`{"a":["x","y"],"b":[4,9]}`:                               frame,
		`{"columns":["a"],"index":[0,1],"data":[["x"],["y"]]}`:    frame,
		`{"schema":{"fields":[{"name":"a"}]},"data":[{"a":"x"}]}`: frame,
	} {
		for _, name := range []string{"rows.json", "rows.jsonl"} {
			mentions(t, refusal(t, taskfile.Options{Task: "{{a}}", Rows: write(t, name, content)}), name, want)
		}
	}
}

func TestRowsThatOnlyLookOddAreRead(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ content, want string }{
		"listed.json":  {`[{"a":{"0":"x"}}]`, `[{"a":{"0":"x"}}]`},
		"two.jsonl":    {"{\"a\":{\"k\":1}}\n{\"a\":{\"k\":2}}", `[{"a":{"k":1}},{"a":{"k":2}}]`},
		"chat.jsonl":   {`{"a":[1,2]}`, `[{"a":[1,2]}]`},
		"repeated.csv": {"a,Why?,b,Why?\n1,x,2,y\n", `[{"a":"1","Why?":"x","b":"2","Why? (column 4)":"y"}]`},
		"unnamed.csv":  {",a,,b,\nfirst,1,2,3,see note\n", `[{"a":"1","b":"3"}]`},
	} {
		in := load(t, taskfile.Options{Task: "{{a}}", Rows: write(t, name, test.content)})
		got, err := json.Marshal(collect(t, in.Rows))
		if err != nil {
			t.Fatal(err)
		}
		testenv.Same(t, string(got), test.want)
		testenv.Same(t, len(in.Notes) > 0, strings.HasSuffix(name, ".csv"))
	}
}

func TestAUsedCellThatSpillsIntoAnUnnamedColumnIsRefused(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"1,red, large", "x,1,000"} {
		mentions(t, refusal(t, taskfile.Options{Task: "{{a}}", Rows: write(t, "rows.csv", "id,a,\n"+line)}), "column 3, which has no name")
	}
}

func TestAStatedEncodingReadsWhatIsNotUnicode(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		as   encoding.Encoding
		word string
	}{
		"windows-1250": {charmap.Windows1250, "Łódź"},
		"CP1254":       {charmap.Windows1254, "Işık"},
		"macintosh":    {charmap.Macintosh, "Besançon"},
		"shift_jis":    {japanese.ShiftJIS, "東京都"},
	} {
		in := load(t, taskfile.Options{
			File: write(t, "job.yaml", "task: Opisz krótko {{city}}"), Encoding: name,
			Rows: write(t, "rows.csv", encode(t, test.as, "city\n"+test.word)),
		})
		testenv.Same(t, []string{in.Tasks[0].Task, collect(t, in.Rows)[0][0].Value}, []string{"Opisz krótko {{city}}", test.word})
		testenv.Same(t, len(in.Notes), 0)
	}
}

func TestAWrongEncodingShows(t *testing.T) {
	t.Parallel()
	options := taskfile.Options{Task: "{{city}}", Rows: write(t, "rows.csv", encode(t, charmap.Windows1250, "id,city\n1,Wrocław\n"))}
	mentions(t, strings.Join(load(t, options).Notes, "\n"), `"Wroc³aw" on line 2`, "--encoding")
	options.Encoding = "utf-8"
	mentions(t, refusal(t, options), "line 2: is not text in utf-8")
	options.Encoding = "polish"
	mentions(t, refusal(t, options), `--encoding: "polish" is no known encoding`)
}
