package dashboard

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/tasks"
)

func TestDataFollowsTheSchema(t *testing.T) {
	t.Parallel()
	outputSchema := json.RawMessage(`{"properties": {"z": {}, "parts": {"items": {"$ref": "#/$defs/part"}}, "a": {}},
		"$defs": {"part": {"properties": {"name": {}, "grams": {}}}}}`)
	got := readData(outputSchema, `{"y": null, "a": 12345678901234567890, "parts": [{"grams": 1.50, "name": "lid"}], "b": "", "z": 1e2}`)
	testenv.Same(t, got.String(), `{"z":1e2,"parts":["":{"name":"lid","grams":1.50}],"a":12345678901234567890,"y":null,"b":""}`)

	for _, draft := range []string{`{"a": 1`, `{"a": 1, "a": 2}`, strings.Repeat("[", 99) + strings.Repeat("]", 99), `"` + strings.Repeat("x", mostTextBytes) + `"`} {
		if readData(outputSchema, draft) != nil {
			t.Errorf("%.30s is shown as fields", draft)
		}
	}
}

func TestCompareData(t *testing.T) {
	t.Parallel()
	for _, test := range [][3]string{
		{`{"a": 1, "b": [2]}`, `{ "b": [2], "a": 1 }`, ""},
		{`{"a": {"b": "a red lid"}, "c": 1}`, `{"a": {"b": "a blue lid"}, "c": 1}`, "a.b:|-a [red] lid|+a [blue] lid"},
		{`{"a": ["x", "y"]}`, `{"a": ["w", "x", "y"]}`, "a.1:|+w"},
		{`{"a": 1}`, `{"a": "1"}`, `a:|-1|+["]1["]`},
		{`{"a": {"b": 1}, "gone": ""}`, `{"a": null}`, `a.b:|-1|a:|+null|gone:|-""`},
		{`{"a": []}`, `{"a": [{"b": true}]}`, "a.1.b:|+true"},
		{`{"a": "\"\""}`, `{"a": ""}`, `a:|-"[\"\"]"|+""`},
	} {
		d := compareData(readData([]byte("{}"), test[0]), readData([]byte("{}"), test[1]))
		testenv.Same(t, strings.Join(sketch(d), "|"), test[2])
	}
}

func TestChangesToAProjectSkipAReplyWithNoDraft(t *testing.T) {
	t.Parallel()
	file := func(path string, before *string, after string) tasks.FileChange {
		return tasks.FileChange{Path: path, Before: before, After: after}
	}
	v := viewDraft(tasks.Job{History: []tasks.Attempt{
		{Number: 1, Change: &tasks.Change{Files: []tasks.FileChange{file("dropped", nil, "a\n"), file("kept", nil, "b\n"), file("undone", new("c\n"), "d\n")}}},
		{Number: 2, Flaw: "it was empty"},
		{Number: 3, Change: &tasks.Change{Files: []tasks.FileChange{file("kept", nil, "b\n"), file("later", new("e\n"), "f\n")}}},
	}}, 2)
	testenv.Same(t, v.Since, 1)
	testenv.Same(t, strings.Join(sketch(v.Files), "|"), "kept:|+b|later:|-e|+f")
	testenv.Same(t, strings.Join(sketch(v.Changes), "|"), "dropped:|-a|later:|-e|+f|undone:|-d|+c")
}

func TestDirection(t *testing.T) {
	t.Parallel()
	for want, texts := range map[string][]string{
		rightToLeft: {"مرحبا", "iPhone هو هاتف جيد", "2024 שנה של Google", "اشتريت iPhone 15 Pro Max", "Samsung Galaxy Tab جهاز رائع", "- https://example.com/?a=b هو الموقع"},
		leftToRight: {"", "12", "The word سلام means peace", "שלום means peace", `print("مرحبا بكم في العالم")`, `x = 1 # זה ערך ראשון`, "\u200Fabc"},
	} {
		for _, text := range texts {
			if got := direction(text); got != want {
				t.Errorf("%q reads %s", text, got)
			}
		}
	}
	const mixed = "In English:\nשלום לכם\n12\n```\n# הערה בקוד\n```\n"
	testenv.Same(t, excerptOf(mixed).Passages, []passage{{leftToRight, "In English:\n"}, {rightToLeft, "שלום לכם\n12\n"}, {leftToRight, "```\n# הערה בקוד\n```\n"}})
}

func TestLooksLikeCode(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		"def f():\n    return 1": true, "run();\r\n": true, "| a | b |": true,
		"Dear Sam,\n\n- one;\n  - two\n  1. three (or four)": false,
	} {
		if looksLikeCode(text) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}

func TestTemplatesSayWhatTheyLeaveOut(t *testing.T) {
	t.Parallel()
	render := func(name string, data any) string {
		var out strings.Builder
		testenv.Must(t, errorTemplate().ExecuteTemplate(&out, name, data))
		return out.String()
	}
	long := strings.Repeat("a\n", mostLinesCompared+1)
	newFile := compareFiles(nil, []tasks.FileChange{{Path: "a", After: long[:4*mostLinesShown]}})
	for want, got := range map[string]string{
		"too long to compare":      render("changes", draftView{Changes: compare(long, "b")}),
		"too long to show in full": render("draft", draftView{Files: newFile}),
		"<samp>FAIL</samp>":        render("output", "\x1b[31mFAIL\x1b[0m"),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in %.300s", want, got)
		}
	}
}
