package taskfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

const (
	schemaField = "output_schema"
	// maxSchemaFileBytes bounds the schema files of one input, which are all kept in memory.
	maxSchemaFileBytes = 64 << 20
)

// ReadSchema returns the schema that a flag gives, as the path of a JSON or YAML file or as JSON text.
func ReadSchema(given string) (json.RawMessage, error) {
	if v := (&value{kind: kindText, text: given}); !v.namesFile() {
		return v.asSchema()
	}
	return readSchemaFile(given, func(path string) (string, error) { return spec.ReadContext("", path) }, nil)
}

// namesFile tells the name of a schema's file from a schema that is written out.
func (v *value) namesFile() bool {
	return v.typed().kind == kindText && !strings.HasPrefix(strings.TrimSpace(v.text), "{")
}

// asSchema takes an object, or its JSON as text. The result is compact, so a schema has the same bytes
// in every format.
func (v *value) asSchema() (_ json.RawMessage, err error) {
	if text := strings.TrimSpace(v.text); strings.HasPrefix(text, "{{") {
		return nil, errors.New("is the same for every row, so it takes no {{column}}")
	} else if strings.HasPrefix(text, "{") {
		if v, err = parseJSON(text, 0); err != nil {
			problem := locate("", err)[0]
			return nil, fmt.Errorf("%s (%s)", problem.Message, problem.Part)
		}
	}
	if v.kind != kindObject {
		return nil, want(`a JSON Schema, such as {"type": "object"}`, v)
	}
	// JSON Schema ignores unknown keywords, so such a wrapper would let every reply through.
	if v.has("json_schema") || v.has("name") && v.has("schema") && !v.has("properties") {
		return nil, errors.New(`is a response_format; give only what stands under its "schema"`)
	}
	if err := cmp.Or(v.strayKey(), v.missingQuotes()); err != nil {
		return nil, err
	}
	var out strings.Builder
	v.writeJSON(&out)
	return json.RawMessage(out.String()), nil
}

// fillSchema reads the file that a task or its defaults name as the schema, if they name one.
func (l *loader) fillSchema(t *task) error {
	m := t.entry.get(schemaField)
	if !m.sets() {
		m = l.head.get("defaults").get(schemaField)
	}
	if !m.sets() || !m.namesFile() {
		return nil
	}
	var err error
	if t.OutputSchema, err = l.schemaFile(strings.TrimSpace(m.text)); err != nil {
		return l.place(*t, schemaField, err.Error())
	}
	return nil
}

// schemaFiles holds the outcome of reading each file, so that the tasks that are enqueued have the
// schema that was validated.
type schemaFiles struct {
	byName map[string]schemaFile
	size   int
}

type schemaFile struct {
	schema json.RawMessage
	err    error
}

func (l *loader) schemaFile(name string) (json.RawMessage, error) {
	if l.remote {
		return nil, errors.New("a server reads no file by its name; send the schema itself, which starts with {")
	}
	file, known := l.schemas.byName[name]
	if known {
		return file.schema, file.err
	}
	file.schema, file.err = readSchemaFile(name, l.folder.Read, &l.report)
	if l.schemas.size += len(name) + len(file.schema); l.schemas.size > maxSchemaFileBytes {
		return nil, fmt.Errorf("the schema files are past %d MiB in all; split the batch", maxSchemaFileBytes>>20)
	}
	if l.schemas.byName == nil {
		l.schemas.byName = map[string]schemaFile{}
	}
	l.schemas.byName[strings.Clone(name)] = file
	return file.schema, file.err
}

// readSchemaFile reads and validates a schema. Every error names the file. notes may be nil.
func readSchemaFile(name string, read func(string) (string, error), notes *report) (json.RawMessage, error) {
	text, err := read(name)
	if err != nil {
		return nil, errors.New(fieldErrors(err)[0].Message)
	}
	schema, err := parseSchemaFile(name, text, notes)
	if err == nil {
		err = spec.ValidateTask(tasks.Spec{Task: "any", OutputSchema: schema})
	}
	if problem, ok := errors.AsType[*spec.FieldError](err); ok {
		err = errors.New(problem.Message)
	}
	if err != nil {
		return nil, locate(name, err)[0]
	}
	return schema, nil
}

func parseSchemaFile(name, text string, notes *report) (json.RawMessage, error) {
	src, err := memorySource(name, []byte(text), notes)
	if err != nil {
		return nil, err
	}
	var top *value
	switch form, named := src.namedFormat(); {
	case isBlank(text):
		err = errors.New("is empty; it needs a JSON Schema")
	case form == formatYAML, !named && !startsAsJSON.MatchString(text):
		top, err = parseYAML(src)
	default:
		top, err = parseJSON(text, 1)
	}
	if err != nil {
		return nil, err
	}
	return top.asSchema()
}
