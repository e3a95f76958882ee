package schema_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/schema"
)

func compile(t *testing.T, text string) *schema.Schema {
	t.Helper()
	s, err := schema.Compile([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return s
}

// wantError checks that err says want, or that there is none if want is empty.
func wantError(t *testing.T, input string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%.200s: got the error %v, want %q", input, err, want)
	}
}

func TestCompile(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a schema was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(file, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		`{}`: "",
		`{"$schema":"http://json-schema.org/draft-04/schema#","type":"object"}`:      "",
		`{"$schema":"http://json-schema.org/draft-07/schema#","items":[{},{}]}`:      "",
		`{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object"}`: "",
		`{"$id":"` + server.URL + `/a","properties":{"next":{"$ref":"a"}}}`:          "",
		`{"properties":{"$ref":{"const":{"$ref":"a.json"}},"a b/100%":{}}}`:          "",

		`{"type":"object","example":1,"x-enum":1,"note":1,"when":1,"properties":{"requierd":{}}}`: "",

		`{"type":"object","requierd":["a"]}`: `at #/requierd: no such keyword, so it would be ignored; did you mean "required"?`,
		`{"items":{"max_length":3}}`:         `"maxLength"`,
		`{"properties":{"a":{"Enum":[1]}}}`:  "at #/properties/a/Enum",

		`{"type":"objekt"}`:                                       "type: value must be one of",
		`{"properties":{"a":{"required":true}}}`:                  "properties.a.required: got boolean",
		`{"pattern":"("}`:                                         "pattern: is not a valid regex",
		"{\n\"type\":\"object\",\n}":                              "on line 3",
		`{"type":"object","type":"array"}`:                        "gives type twice",
		`"listing.json"`:                                          "must be a JSON object",
		`{"color":"string"}`:                                      "no keyword",
		`{"title":"string","description":"string"}`:               "no keyword",
		`{"name":"a","schema":{}}`:                                "wrapper",
		`{"$ref":"#"}`:                                            "circle",
		`{"$ref":"#/$defs/a"}`:                                    `"#/$defs/a", which is not in the schema`,
		`{"minimum":1e999999999}`:                                 "digits at minimum",
		`{"$ref":"file://` + filepath.ToSlash(file) + `"}`:        "at #/$ref",
		`{"properties":{"a":{"$ref":"` + server.URL + `/a#/b"}}}`: "at #/properties/a/$ref",
		`{"$defs":{"unused":{"$ref":"other.json"}}}`:              "at #/$defs/unused/$ref",
		`{"$dynamicRef":"` + server.URL + `/a#b"}`:                "at #/$dynamicRef",
		`{"$schema":"` + server.URL + `/a"}`:                      "is not a draft",
		`{"$id":"` + server.URL + `/a","items":{"$ref":"b"}}`:     "at #/items/$ref",

		`{"title":"` + strings.Repeat("a", schema.MaxBytes) + `"}`:       "64 KiB",
		strings.Repeat(`{"not":`, 200) + "{}" + strings.Repeat("}", 200): "levels deep",
	} {
		_, err := schema.Compile([]byte(text))
		wantError(t, text, err, want)
	}
}

func TestValidate(t *testing.T) {
	for _, c := range []struct{ schema, value, want string }{
		{`{"required":["a","b"],"additionalProperties":false}`, `{"c":1}`, "a: is missing; b: is missing; c: is not allowed"},
		{`{"properties":{"a":{"items":{"properties":{"b":{"type":"number"}}}}}}`, `{"a":[{},{"b":""}]}`, "a[1].b: got string, want number"},
		{`{"maximum":9007199254740992}`, `9007199254740993`, "at most 9007199254740992"},
		{`{"multipleOf":0.01}`, `19.99`, ""},
		{`{"maximum":1}`, `1e999999999`, "digits"},
		{`{}`, `{"a":{"b":1,"\u0062":2}}`, "gives a.b twice"},
		{`{"format":"date"}`, `"2026-02-30"`, "not a valid date"},
		{`{"pattern":"^\\p{L}+$"}`, `"Preço"`, ""},
		{`{"pattern":"^(?!x)[\\w\\-\\_\\u00e7]+$"}`, `"a-ç"`, ""},
		{`{"pattern":"^(?!x)\\p{L}+$"}`, `"Preço"`, ""},
		{`{"pattern":"^(?!x)\\w+$"}`, `"x"`, "must match"},
		{`{"pattern":"^(?!x)\\w+$"}`, `"a\n"`, "must match"},
		{`{"items":{"type":"string"}}`, "[" + strings.Repeat("1,", 999) + "1]", "want string; and more"},
		{`{}`, "[" + strings.Repeat("1,", 100_000) + "1]", "more than 100000 values"},
		{`{"items":{"$ref":"#"}}`, strings.Repeat("[", 500) + strings.Repeat("]", 500), "levels deep"},
		{`{"not":{"pattern":"^(?=a)(a|aa)+\\1$"}}`, `"` + strings.Repeat("a", 200) + `!"`, "too long"},
	} {
		wantError(t, c.schema+" "+c.value, compile(t, c.schema).Validate(c.value), c.want)
	}
}

func TestAlternativesThatMultiplyAreCutShort(t *testing.T) {
	var levels string
	for i := range 60 {
		levels += fmt.Sprintf(`"%d":{"anyOf":[{"$ref":"#/$defs/%d"},{"$ref":"#/$defs/%[2]d"}]},`, i, i+1)
	}
	s := compile(t, `{"not":{"$ref":"#/$defs/0"},"$defs":{`+levels+`"60":{"type":"string"}}}`)
	wantError(t, "a number", s.Validate("1"), "too long")
	wantError(t, "a string after it", s.Validate(`""`), "does not fit")
}

func TestFind(t *testing.T) {
	const text = `{"type":"object","required":["a"]}`
	const value = `{"z": 12345678901234567890, "a": 1.10, "b": "<b> & </think> [1] {"}`
	const fenced = "```json\n" + value + "\n```"
	s := compile(t, text)
	for _, reply := range []string{
		value, "\ufeff" + value + "\r\n", fenced, "Sure [1], for {name}:\n" + fenced + "\n- [ ] See [the docs](x).",
		"It is " + value + ", I think.", `<think>{"a": 0}</think>` + value, value + "\nAgain:\n" + fenced, "For " + text + ":\n" + fenced,
	} {
		if got, err := s.Find(reply); got != value || err != nil {
			t.Errorf("%s: got %s, %v", reply, got, err)
		}
	}
	for reply, want := range map[string]string{
		"It is oak.":                        "no JSON",
		`<think>{"a": 1}`:                   "no JSON",
		`{"a": 1} or rather {"a": 2}`:       "several",
		fenced + "\nNo, " + `{"b": 2}`:      "several",
		`{"a": 1} I mean {"a": 2,}`:         "not valid JSON",
		`{"inner": {"a": 1}, "b": tru`:      "not valid JSON",
		`{inner: {"a": 1}}`:                 "not valid JSON",
		`"inner": {"a": 1}`:                 "not valid JSON",
		`{"a": 1}, "b": 2}`:                 "not valid JSON",
		`Here: [{"a": 1}]`:                  "got array",
		strings.Repeat("[", 1<<20):          "not valid JSON",
		strings.Repeat("{ x [1] y ", 1<<10): "no JSON",
	} {
		_, err := s.Find(reply)
		wantError(t, reply, err, want)
	}
	if got, err := compile(t, `{"enum":["oak"]}`).Find("```json\n\"oak\"\n```"); got != `"oak"` || err != nil {
		t.Errorf("a fenced string: got %s, %v", got, err)
	}
}

func TestTheSchemaItselfIsNoAnswer(t *testing.T) {
	const text = `{"type": "object", "properties": {"a": {"type": "string"}}}`
	for _, reply := range []string{text, "```json\n" + text + "\n```"} {
		_, err := compile(t, text).Find(reply)
		wantError(t, reply, err, "repeats the schema")
	}
	_, err := compile(t, `{}`).Find(`{}`)
	wantError(t, "an empty object", err, "")
}

func TestProperties(t *testing.T) {
	s := compile(t, `{"$ref":"#/$defs/a b","$defs":{"n":{"type":"integer"},"a b":{
		"properties":{"z":{"enum":["x",null]},"é/%":{"anyOf":[{"$ref":"#/$defs/n"},{"type":"null"}]},"a":{"type":["string","number"]},"b":true},
		"allOf":[{"properties":{"m":{"type":"array"},"b":{"type":"boolean"}}}]}}}`)
	want := []string{"z", "é/%", "a", "b", "m"}
	if got := s.Outline().Properties(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStoringASchemaChangesNeitherItsTextNorItsSize(t *testing.T) {
	want := `{"title":"ç \\u003c ` + strings.Repeat("<", schema.MaxBytes/2) + `","type":"object"}`
	stored := strings.NewReplacer("<", `\u003c`, "ç", `\u00e7`, ",", ",\n ").Replace(want)
	if got := compile(t, stored).String(); got != want {
		t.Errorf("got %.100s", got)
	}
}
