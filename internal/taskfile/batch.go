package taskfile

import (
	"errors"
	"slices"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

var documentKeys = append([]string{"tasks", "steps", "defaults", "rows"}, spec.BatchFields.Names()...)

// readHead applies the batch fields of a file to the submission, and its defaults over those given.
func (l *loader) readHead(defaults *tasks.Spec) error {
	head := l.head
	if head == nil {
		return nil
	}
	var errs []error
	if head.has("tasks") && head.has("steps") {
		errs = append(errs, errorAt(head.get("steps").line, `has both "tasks" and "steps"; a file is independent tasks or one pipeline`))
	}
	for _, m := range head.members {
		switch m.key {
		case "defaults":
			if !m.unset() {
				errs = append(errs, setFields(defaults, m.value))
			}
		case "tasks", "steps":
			if m.kind != kindList && m.kind != kindNull {
				errs = append(errs, m.wrap(want("a list", m.value)))
			}
		case "rows":
			errs = append(errs, checkRowsField(m))
		default:
			errs = append(errs, l.readBatchField(m))
		}
	}
	spec.BatchFields.Override(&l.input.Submission, &l.batchFlags)
	return errors.Join(errs...)
}

func (l *loader) readBatchField(m member) error {
	field := spec.BatchFields.Find(m.key)
	switch {
	case field == nil && taskFields[m.key] != nil:
		return errorAt(m.line, `%s is a field of a task; put it in each task, or under "defaults"`, spec.Quote(m.key))
	case field == nil:
		return unknownField(m.key, m.line, documentKeys)
	case m.unset():
		return nil
	case l.remote && field.Remote == spec.Refused:
		return m.wrap(errors.New(remoteRefusal(field)))
	}
	var alone tasks.Submission // So that only this field's problems are placed on its line.
	if err := readField(field, &alone, m.value); err != nil {
		return m.wrap(err)
	}
	for _, problem := range fieldErrors(spec.ValidateBatch(alone)) {
		if problem.Field == m.key {
			return m.wrap(errors.New(problem.Message))
		}
	}
	spec.BatchFields.Override(&l.input.Submission, &alone)
	return nil
}

// liftBatchFields moves the batch fields that stand beside a file's only task into the head.
// Any other document is returned as it is, and a batch field in one of its tasks is an error later.
func (d document) liftBatchFields() document {
	if d.head != nil {
		return d
	}
	var only *value
	for entry, err := range d.entries {
		if err != nil || only != nil || !entry.has("task") || !slices.ContainsFunc(entry.members, member.isBatchField) {
			return d
		}
		only = entry
	}
	if only == nil {
		return d
	}
	head, task := &value{kind: kindObject, line: only.line}, &value{kind: kindObject, line: only.line}
	for _, m := range only.members {
		if m.isBatchField() {
			head.members = append(head.members, m)
		} else {
			task.members = append(task.members, m)
		}
	}
	d.head, d.entries = head, listed(task)
	return d
}

// isBatchField is false for a key that tasks have too, such as name.
func (m member) isBatchField() bool {
	return m.key == "rows" || spec.BatchFields.Find(m.key) != nil && taskFields[m.key] == nil
}
