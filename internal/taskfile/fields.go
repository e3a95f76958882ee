package taskfile

import (
	"errors"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

var fieldNames = spec.TaskFields.Names()

// taskFields indexes the table by name, since it is searched for every key of every task.
var taskFields = func() map[string]*spec.Field[tasks.Spec] {
	byName := map[string]*spec.Field[tasks.Spec]{}
	for _, field := range spec.TaskFields {
		byName[field.Name] = field
	}
	return byName
}()

// otherWords maps the synonyms that people try to the fields that they mean.
var otherWords = map[string]string{
	"prompt": "task", "instruction": "task", "question": "task", "input": "task", "text": "task",
	"id": "name", "title": "name", "custom_id": "name",
	"depends_on": "needs", "after": "needs", "test": "check",
	"schema": schemaField, "json_schema": schemaField, "response_format": schemaField,
	"attach": "attachments", "image": "attachments", "images": "attachments",
}

// sets reports whether m gives its field a value. An empty list is a value only for needs, and an
// empty object only as a schema, where it allows any JSON.
func (m member) sets() bool {
	return !m.unset() || m.key == "needs" && m.kind == kindList || m.key == schemaField && m.kind == kindObject
}

// wrap gives err the key of m, and its line unless err has one. It returns nil for nil.
func (m member) wrap(err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*Error](err); ok {
		return &Error{Line: inner.Line, Field: m.key, Message: inner.Message}
	}
	return &Error{Line: m.line, Field: m.key, Message: err.Error()}
}

// setFields applies the members of object to s, and reports every one that it cannot.
func setFields(s *tasks.Spec, object *value) error {
	if object.kind != kindObject {
		return errorAt(object.line, `has %s where a task's fields belong, such as {"task": "..."}`, object.describe())
	}
	var errs []error
	for _, m := range object.members {
		var err error
		if field, known := taskFields[m.key]; !known {
			err = unknownField(m.key, m.line, candidates(m))
		} else if m.sets() {
			err = m.wrap(readField(field, s, m.value))
		}
		if err != nil {
			if errs = append(errs, err); len(errs) > maxErrors {
				break
			}
		}
	}
	return errors.Join(errs...)
}

// candidates lists the keys to suggest for the unknown key of m. No field of a task takes a list of
// objects, so such a list was probably meant as tasks, steps or rows.
func candidates(m member) []string {
	if len(m.items) > 0 && m.items[0].kind == kindObject {
		return []string{"tasks", "steps", "rows"}
	}
	return fieldNames
}

func unknownField(name string, line int, known []string) error {
	nearest := otherWords[strings.ToLower(name)]
	if !slices.Contains(known, nearest) {
		nearest = spec.Nearest(name, known)
	}
	switch {
	case slices.Contains(documentKeys, name):
		return errorAt(line, `%s belongs at the top of a JSON or YAML file, with the list under "tasks" or "steps"`, spec.Quote(name))
	case nearest != "":
		return errorAt(line, "unknown field %s; did you mean %q?", spec.Quote(name), nearest)
	}
	return errorAt(line, "unknown field %s; remove it, or see docs/task-files.md for the fields", spec.Quote(name))
}

// withDefaults makes the task that entry describes. A default that cannot apply to this task is
// left out, rather than turned into an error that the task's author did not make.
func withDefaults(defaults tasks.Spec, entry *value, firstStep bool) (tasks.Spec, error) {
	s := defaults
	if err := setFields(&s, entry); err != nil {
		return s, err
	}
	inherits := func(field string) bool { return !entry.get(field).sets() }
	if s.Check == "" && len(s.Files) > 0 && inherits("files") {
		s.Files = nil
	}
	switch {
	case inherits("output_file") && !inherits("output_files"):
		s.OutputFile = ""
	case inherits("output_files") && !inherits("output_file"):
		s.OutputFiles = nil
	}
	if s.UsePreviousOutput && inherits("use_previous_output") && !inherits("needs") {
		s.UsePreviousOutput = false
	}
	if s.Needs != nil && inherits("needs") && (firstStep || s.UsePreviousOutput && !inherits("use_previous_output")) {
		s.Needs = nil
	}
	return s, nil
}
