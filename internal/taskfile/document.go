package taskfile

import (
	"errors"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

var documentKeys = []string{"tasks", "steps", "name", "defaults", "max_workers", "budget"}

// A document is a task file in any format.
type document struct {
	// head is the object around the tasks or steps, or nil for a bare list or task.
	head    *value
	entries entries
}

func isDocument(top *value) bool { return top.has("tasks") || top.has("steps") }

func readDocument(src *source, form format) (document, error) {
	switch form {
	case formatJSON:
		return jsonDocument(src)
	case formatJSONL:
		return document{entries: eachLine(src, parseJSON)}, nil
	case formatYAML:
		return yamlDocument(src)
	case formatTable:
		table, err := openTaskTable(src)
		return document{entries: table.entries}, err
	}
	return document{entries: eachLine(src, textTask)}, nil
}

func yamlDocument(src *source) (document, error) {
	top, err := parseYAML(src)
	switch {
	case err != nil:
		return document{}, err
	case isDocument(top) && top.has("steps"):
		return document{top, listed(top.get("steps").items...)}, nil
	case isDocument(top):
		return document{top, listed(top.get("tasks").items...)}, nil
	case top.kind == kindList || top.kind == kindNull:
		return document{entries: listed(top.items...)}, nil
	}
	return document{entries: listed(top)}, nil
}

func listed(items ...*value) entries {
	return func(yield func(*value, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// readHead applies a document's settings to the submission, and its defaults over those given.
func readHead(head *value, to *tasks.Submission, defaults *tasks.Spec) error {
	if head == nil {
		return nil
	}
	var errs []error
	if head.has("tasks") && head.has("steps") {
		errs = append(errs, faultAt(head.get("steps").line, `has both "tasks" and "steps"; a file is independent tasks or one pipeline`))
	}
	for _, m := range head.members {
		switch {
		case m.key == "defaults" && !m.unset():
			errs = append(errs, setFields(defaults, m.value))
		case m.key == "tasks" || m.key == "steps":
			if m.kind != kindList && m.kind != kindNull {
				errs = append(errs, m.fault(want("a list", m.value)))
			}
		default:
			errs = append(errs, readSetting(m, to))
		}
	}
	return errors.Join(errs...)
}

func readSetting(m member, to *tasks.Submission) error {
	var err error
	switch m.key {
	case "defaults":
	case "name":
		if !m.unset() {
			to.Name, err = m.asName()
		}
	case "max_workers":
		if !m.unset() {
			to.MaxWorkers, err = m.asInt()
		}
	case "budget":
		if !m.unset() {
			to.Budget, err = m.asFloat()
			if err == nil && to.Budget == 0 {
				err = errors.New("is 0, which would mean no limit; give the most to spend in dollars, or leave it out")
			}
		}
	default:
		if _, isField := fields[m.key]; isField {
			return faultAt(m.line, `%s is a field of a task; put it in each task, or under "defaults"`, spec.Quote(m.key))
		}
		return unknownField(m.key, m.line, documentKeys)
	}
	if m.key == "max_workers" && to.MaxWorkers < 0 || m.key == "budget" && to.Budget < 0 {
		err = errors.New("cannot be negative")
	}
	return m.fault(err)
}
