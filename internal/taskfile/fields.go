package taskfile

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// A setter reads a value into one field of a task.
type setter func(*tasks.Spec, *value) error

// fields has a setter for each JSON name of [tasks.Spec]. A setter replaces its field and never
// writes through it, so tasks can share the pointers, slices and maps of their defaults.
var fields = map[string]setter{
	"task":                func(s *tasks.Spec, v *value) (err error) { s.Task, err = v.asText(); return },
	"name":                func(s *tasks.Spec, v *value) (err error) { s.Name, err = v.asName(); return },
	"system_prompt":       func(s *tasks.Spec, v *value) (err error) { s.SystemPrompt, err = v.asText(); return },
	"review_criteria":     func(s *tasks.Spec, v *value) (err error) { s.ReviewCriteria, err = v.asText(); return },
	"max_retries":         func(s *tasks.Spec, v *value) (err error) { s.MaxRetries, err = pointer(v.asInt()); return },
	"auto_retry":          func(s *tasks.Spec, v *value) (err error) { s.AutoRetry, err = pointer(v.asBool()); return },
	"review":              func(s *tasks.Spec, v *value) (err error) { s.Review, err = pointer(v.asBool()); return },
	"require_approval":    func(s *tasks.Spec, v *value) (err error) { s.RequireApproval, err = v.asBool(); return },
	"model":               func(s *tasks.Spec, v *value) (err error) { s.Model, err = v.asWord(); return },
	"escalate_to":         func(s *tasks.Spec, v *value) (err error) { s.EscalateTo, err = v.asWord(); return },
	"temperature":         func(s *tasks.Spec, v *value) (err error) { s.Temperature, err = pointer(v.asFloat()); return },
	"max_tokens":          func(s *tasks.Spec, v *value) (err error) { s.MaxTokens, err = v.asInt(); return },
	"reasoning_effort":    func(s *tasks.Spec, v *value) (err error) { s.ReasoningEffort, err = v.asLevel(); return },
	"context_files":       func(s *tasks.Spec, v *value) (err error) { s.ContextFiles, err = v.asPaths(); return },
	"output_file":         func(s *tasks.Spec, v *value) (err error) { s.OutputFile, err = v.asWord(); return },
	"check":               func(s *tasks.Spec, v *value) (err error) { s.Check, err = v.asText(); return },
	"files":               func(s *tasks.Spec, v *value) (err error) { s.Files, err = v.asFiles(); return },
	"check_timeout":       func(s *tasks.Spec, v *value) (err error) { s.CheckTimeout, err = v.asDuration(); return },
	"use_previous_output": func(s *tasks.Spec, v *value) (err error) { s.UsePreviousOutput, err = v.asBool(); return },
	"needs":               func(s *tasks.Spec, v *value) (err error) { s.Needs, err = v.asNames(); return },
	"critical":            func(s *tasks.Spec, v *value) (err error) { s.Critical, err = v.asBool(); return },
}

var fieldNames = slices.Sorted(maps.Keys(fields))

// otherWords are what people call the fields when they guess, which no spelling distance finds.
var otherWords = map[string]string{
	"prompt": "task", "instruction": "task", "question": "task", "input": "task", "text": "task",
	"id": "name", "title": "name", "custom_id": "name",
	"depends_on": "needs", "after": "needs", "test": "check",
}

func pointer[T any](v T, err error) (*T, error) { return &v, err }

// sets reports whether m gives its field a value. An empty list is a value only for needs.
func (m member) sets() bool { return !m.unset() || m.key == "needs" && m.kind == kindList }

// fault places err, if there is one, at m.
func (m member) fault(err error) error {
	if err == nil {
		return nil
	}
	return &Error{Line: m.line, Field: m.key, Message: err.Error()}
}

// setFields applies the members of object to s, and reports every one that it cannot.
func setFields(s *tasks.Spec, object *value) error {
	if object.kind != kindObject {
		return faultAt(object.line, `has %s where a task's fields belong, such as {"task": "..."}`, object.describe())
	}
	var errs []error
	for _, m := range object.members {
		var err error
		if set, known := fields[m.key]; !known {
			err = unknownField(m.key, m.line, candidates(m))
		} else if m.sets() {
			err = m.fault(set(s, m.value))
		}
		if err != nil {
			if errs = append(errs, err); len(errs) > maxErrors {
				break
			}
		}
	}
	return errors.Join(errs...)
}

// candidates are what the unknown key of m may mean. A list of objects fits no field of a task.
func candidates(m member) []string {
	if len(m.items) > 0 && m.items[0].kind == kindObject {
		return []string{"tasks", "steps"}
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
		return faultAt(line, `%s belongs at the top of a JSON or YAML file, with the list under "tasks" or "steps"`, spec.Quote(name))
	case nearest != "":
		return faultAt(line, "unknown field %s; did you mean %q?", spec.Quote(name), nearest)
	}
	return faultAt(line, "unknown field %s; remove it, or see docs/task-files.md for the fields", spec.Quote(name))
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
	if s.UsePreviousOutput && inherits("use_previous_output") && !inherits("needs") {
		s.UsePreviousOutput = false
	}
	if s.Needs != nil && inherits("needs") && (firstStep || s.UsePreviousOutput && !inherits("use_previous_output")) {
		s.Needs = nil
	}
	return s, nil
}
