package taskfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// maxRemembered bounds the cache of context file sizes, since every task may name different files.
const maxRemembered = 10_000

func (l *loader) checkTask(t task) {
	s := t.Spec
	if l.templated && strings.Contains(s.OutputFile, "{{") {
		s.OutputFile = "" // It is no file name until a row fills it in.
		s.Files = nil
	}
	if l.templated {
		s.OutputFiles = slices.DeleteFunc(slices.Clone(s.OutputFiles), func(entry string) bool { return strings.Contains(entry, "{{") })
		s.ContextFiles, s.Attachments = l.folder.Fixed(s.ContextFiles), l.folder.Fixed(s.Attachments)
	}
	if len(l.flags.ContextFiles) > 0 && !slices.Equal(t.ContextFiles, l.flags.ContextFiles) {
		l.report.note(l.file + ": its own context_files replace --context-file")
	}
	if len(l.flags.Attachments) > 0 && !slices.Equal(t.Attachments, l.flags.Attachments) {
		l.report.note(l.file + ": its own attachments replace --attach")
	}
	for _, problem := range fieldErrors(l.validate(s, nil)) {
		l.report.add(l.file, l.place(t, problem.Field, problem.Message))
	}
}

// noteMissingRows only warns, since a task may be about a template.
func (l *loader) noteMissingRows(first task) {
	if name := spec.FirstColumnName(first.Task); name != "" {
		l.report.note(l.file + ": there are no rows, so " + spec.Quote("{{"+name+"}}") + " is sent as it is")
	}
}

// validate applies the rules for a finished task. The row is nil unless one has filled it in.
func (l *loader) validate(s tasks.Spec, r tasks.Row) error {
	validate := spec.ValidateTask
	if l.isPipeline() {
		validate = spec.Validate
	}
	if err := validate(s); err != nil {
		return err
	}
	if l.remote {
		return refuseLocalFields(s)
	}
	if _, err := l.folder.Attachments(s.Attachments, r); err != nil { // Their contents are read once, at submission.
		return err
	}
	names, err := l.folder.Context(s.ContextFiles, r)
	if err != nil || len(names) == 0 {
		return err
	}

	var errs []error
	size := spec.Size(s)
	for _, path := range names {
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

// refuseLocalFields returns an error for each field of s that no remote caller may set.
func refuseLocalFields(s tasks.Spec) error {
	var errs []error
	for _, field := range spec.TaskFields {
		if field.Remote == spec.Refused && field.IsSet(&s) {
			errs = append(errs, &spec.FieldError{Field: field.Name, Message: remoteRefusal(field)})
		}
	}
	return errors.Join(errs...)
}

func remoteRefusal[T any](field *spec.Field[T]) string {
	return "is refused over HTTP and MCP; " + cmp.Or(field.Instead, "leave it out, or submit from the command line")
}

func (l *loader) contextSize(path string) (int, error) {
	if size, known := l.contextSizes[path]; known {
		return size, nil
	}
	text, err := l.folder.Read(path)
	if err != nil {
		return 0, err
	}
	if l.contextSizes == nil || len(l.contextSizes) == maxRemembered {
		l.contextSizes = map[string]int{}
	}
	l.contextSizes[strings.Clone(path)] = len(text) // Without the copy, the key would hold on to its whole line.
	return len(text), nil
}

func fieldErrors(err error) (problems []*spec.FieldError) {
	for _, one := range unjoin(err) {
		problem, ok := errors.AsType[*spec.FieldError](one)
		if !ok {
			problem = &spec.FieldError{Message: one.Error()}
		}
		problems = append(problems, problem)
	}
	return problems
}

// place points at where a task got the field from: itself, its file's defaults, or a flag.
func (l *loader) place(t task, field, message string) *Error {
	problem := &Error{File: l.file, Line: t.entry.line, Part: t.part, Field: field, Message: message}
	if own := t.entry.get(field); own.sets() {
		problem.Line = own.line
	} else if shared := l.head.get("defaults").get(field); shared.sets() {
		problem.Line, problem.Part = shared.line, ""
	} else if known := taskFields[field]; known != nil && known.IsSet(&l.flags) {
		problem.File, problem.Line, problem.Part = commandLine, 0, ""
	}
	return problem
}
