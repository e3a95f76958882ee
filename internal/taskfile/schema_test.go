package taskfile_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/taskfile"
)

const (
	compactSchema = `{"type":"object","additionalProperties":false,"properties":{` +
		`"z":{"enum":["1",2,null,"007","yes",0.5,1,"<"]},"b":{"type":["number","null"],"maximum":1.50},"a":{"type":["number","null"],"maximum":1.50}}}`
	yamlSchema = `type: object
additionalProperties: False
properties:
  z: {enum: ["1", 2, null, 007, yes, .5, +1, <]}
  b: &size {type: [number, "null"], maximum: 1.50}
  a: *size
`
)

func TestASchemaHasTheSameBytesHoweverItIsWritten(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	spaced := strings.ReplaceAll(compactSchema, ",", ",\r\n ")
	for name, content := range map[string]string{
		"s.json": "\ufeff" + spaced,
		"s.yml":  encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), strings.ReplaceAll(yamlSchema, "\n", "\r\n")),
		"s.txt":  yamlSchema,
	} {
		schema, err := taskfile.ReadSchema(writeIn(t, dir, name, content))
		testenv.Must(t, err)
		testenv.Same(t, string(schema), compactSchema)
	}
	for name, content := range map[string]string{
		"inline.json":   `{"task": "x", "output_schema": ` + spaced + `}`,
		"inline.yaml":   "task: x\noutput_schema:\n  " + strings.ReplaceAll(yamlSchema, "\n", "\n  "),
		"inline.csv":    "task,Output Schema\nx,\"" + strings.ReplaceAll(spaced, `"`, `""`) + `"`,
		"named.csv":     "task,output_schema\nx,s.json",
		"named.jsonl":   `{"task": "x", "output_schema": "s.yml"}`,
		"defaults.yaml": "defaults: {output_schema: s.txt}\ntasks: [task: x]",
		"own.yaml":      "defaults: {output_schema: {type: array}}\nsteps: [{task: x, output_schema: s.json}]",
	} {
		in := load(t, taskfile.Options{File: writeIn(t, dir, name, content)})
		if got := string(specs(t, in)[0].OutputSchema); got != compactSchema {
			t.Errorf("%s gave %s", name, got)
		}
	}
	in := load(t, taskfile.Options{File: write(t, "any.yaml", "task: x\noutput_schema: {}")})
	testenv.Same(t, string(specs(t, in)[0].OutputSchema), "{}")
}

func TestASchemasFileIsReadOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	schema := writeIn(t, dir, "s.json", compactSchema)
	in := load(t, taskfile.Options{File: writeIn(t, dir, "a.yaml", "task: x\noutput_schema: s.json")})
	testenv.Must(t, os.Remove(schema))
	testenv.Same(t, string(specs(t, in)[0].OutputSchema), compactSchema)
}

func TestABadSchemaIsRefusedWithItsPlace(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeIn(t, dir, "comma.json", "{\n\"type\": \"object\",\n}")
	writeIn(t, dir, "objekt.json", `{"type": "objekt"}`)
	writeIn(t, dir, "list.yaml", "- a")
	writeIn(t, dir, "empty.json", "\n")
	for given, want := range map[string]string{
		"comma.json":             "comma.json line ",
		"list.yaml":              "list.yaml: must be a JSON Schema",
		"empty.json":             "empty.json: is empty",
		"missing.json":           `"missing.json" cannot be read`,
		"../s.json":              `"../s.json" leaves the task file's folder`,
		"'{{schema}}'":           "is the same for every row",
		`'{"type": '`:            "is not valid JSON",
		"{title: Height, in cm}": `YAML takes "in cm" for a key`,
		"{type: [string, null]}": "has nothing as a type",
		"{$ref: }":               "has an empty $ref",
		"objekt.json":            "objekt.json: is not a valid JSON Schema",
		"false":                  "must be a JSON Schema",
		"{name: n, schema: {}}":  "is a response_format",
	} {
		file := writeIn(t, dir, "a.yaml", "task: x\noutput_schema: "+given)
		mentions(t, refusal(t, taskfile.Options{File: file}), "a.yaml line 2: output_schema: "+want)
	}
}

func TestARequestCannotNameASchemasFile(t *testing.T) {
	t.Parallel()
	for _, body := range []string{
		`{"task": "x", "output_schema": "schema.go"}`,
		`{"tasks": [{"task": "x"}], "defaults": {"output_schema": "schema.go"}}`,
	} {
		_, err := taskfile.Parse("request", []byte(body))
		if err == nil || !strings.Contains(err.Error(), "send the schema itself") {
			t.Errorf("%s gave %v", body, err)
		}
	}
}
