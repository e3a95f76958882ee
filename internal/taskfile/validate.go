package taskfile

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// maxRemembered bounds the context files whose size is kept, as each task may name its own.
const maxRemembered = 10_000

func (l *loader) checkTask(t task) {
	s := t.Spec
	if l.templated && strings.Contains(s.OutputFile, "{{") {
		s.OutputFile = "" // It is no file name until a row fills it in.
		s.Files = nil
	}
	for _, fault := range fieldErrors(l.validate(s)) {
		l.report.add(l.file, l.place(t, fault.Field, fault.Message))
	}
}

// validate applies the rules for a finished task.
func (l *loader) validate(s tasks.Spec) error {
	validate := spec.ValidateTask
	if l.isPipeline() {
		validate = spec.Validate
	}
	if err := validate(s); err != nil || len(s.ContextFiles) == 0 {
		return err
	}
	if l.remote {
		return &spec.FieldError{Field: "context_files", Message: "is refused over HTTP and MCP; put the text in the task"}
	}

	var errs []error
	size := spec.Size(s)
	for _, path := range s.ContextFiles {
		n, err := l.contextSize(path)
		if size += n; size > spec.MaxTaskBytes {
			err = &spec.FieldError{Field: "context_files", Message: fmt.Sprintf("%s takes the task past its limit of %s", spec.Quote(path), spec.SizeLimit)}
		}
		if err != nil {
			errs = append(errs, err)
		}
		if size > spec.MaxTaskBytes || len(errs) > maxErrors {
			break
		}
	}
	return errors.Join(errs...)
}

func (l *loader) contextSize(path string) (int, error) {
	if size, known := l.contextSizes[path]; known {
		return size, nil
	}
	text, err := spec.ReadContext(l.input.Dir, path)
	if err != nil {
		return 0, err
	}
	if l.contextSizes == nil || len(l.contextSizes) == maxRemembered {
		l.contextSizes = map[string]int{}
	}
	l.contextSizes[strings.Clone(path)] = len(text) // Without the copy, the key would hold on to its whole line.
	return len(text), nil
}

func fieldErrors(err error) (faults []*spec.FieldError) {
	for _, one := range unjoin(err) {
		fault, ok := errors.AsType[*spec.FieldError](one)
		if !ok {
			fault = &spec.FieldError{Message: one.Error()}
		}
		faults = append(faults, fault)
	}
	return faults
}

// place points at where a task got the field from: itself, its file's defaults, or a flag.
func (l *loader) place(t task, field, message string) *Error {
	fault := &Error{File: l.file, Line: t.entry.line, Part: t.part, Field: field, Message: message}
	if own := t.entry.get(field); own.sets() {
		fault.Line = own.line
	} else if shared := l.head.get("defaults").get(field); shared.sets() {
		fault.Line, fault.Part = shared.line, ""
	} else if isSet(l.flags, field) {
		fault.File, fault.Line, fault.Part = commandLine, 0, ""
	}
	return fault
}

// isSet reports whether s has a value for the field with this JSON name.
func isSet(s tasks.Spec, field string) bool {
	all := reflect.VisibleFields(reflect.TypeOf(s))
	i := slices.IndexFunc(all, func(f reflect.StructField) bool { return strings.HasPrefix(f.Tag.Get("json")+",", field+",") })
	return i >= 0 && !reflect.ValueOf(s).Field(i).IsZero()
}
