package spec

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/redraft/redraft/tasks"
)

// SizeLimit is [MaxTaskBytes] as messages say it.
const SizeLimit = "4 MiB"

// Validate checks a task or a step by itself; how steps refer to each other is for the pipeline
// package. Give it a template after [Render]. The error joins a [*FieldError] for every problem.
func Validate(s tasks.Spec) error { return validate(&s).err() }

// ValidateTask is [Validate] for a task outside a pipeline, which cannot have a step's fields.
func ValidateTask(s tasks.Spec) error {
	p := validate(&s)
	for _, f := range TaskFields {
		if f.StepsOnly && f.IsSet(&s) {
			p.add(f.Name, `is only for the steps of a pipeline; list the tasks under "steps"`)
		}
	}
	return p.err()
}

// ValidateBatch is [Validate] for the batch's own fields. It does not look at the tasks.
func ValidateBatch(s tasks.Submission) error { return BatchFields.problems(&s).err() }

// Size is the number of bytes of a task that count against [MaxTaskBytes]. The content of its
// context files counts too, once it is read.
func Size(s tasks.Spec) int { return sizeOf(&s) }

func sizeOf(s *tasks.Spec) (size int) {
	for _, f := range TaskFields {
		switch value := f.Value.In(s).(type) {
		case *string:
			if kind := f.Value.Kind; kind != Model && kind != Level { // These have small limits of their own.
				size += len(*value)
			}
		case *json.RawMessage:
			size += len(*value)
		case *[]string:
			for _, item := range *value {
				size += len(item)
			}
		case *map[string]string:
			for name, content := range *value {
				size += len(name) + len(content)
			}
		}
	}
	return size
}

func validate(s *tasks.Spec) (p problems) {
	if size := sizeOf(s); size > MaxTaskBytes {
		p.tooLarge(size)
		return p
	}
	p = TaskFields.problems(s)
	p.checkFolder(s)
	p.checkOutputFiles(s)
	return p
}

func (t Table[T]) problems(v *T) (p problems) {
	for _, f := range t {
		if f.validate != nil {
			p.add(f.Name, f.validate(v))
		}
		p.checkKind(f.Name, f.Value.Kind, f.Value.In(v))
	}
	return p
}

// checkKind applies the rules that all fields of a kind share.
func (p *problems) checkKind(field string, kind Kind, pointer any) {
	switch value := pointer.(type) {
	case *string:
		switch {
		case *value == "":
		case kind == Model:
			p.add(field, modelProblem(*value))
		case kind == Level:
			p.add(field, levelProblem(*value))
		case kind == FileName:
			p.fileName(field, *value)
		default:
			p.add(field, encodingProblem(*value))
		}
	case *[]string:
		for _, item := range *value {
			if kind == Paths && strings.TrimSpace(item) == "" {
				p.add(field, "holds a blank path")
			}
		}
	case *map[string]string:
		for _, content := range *value {
			p.add(field, encodingProblem(content))
		}
	case *tasks.Labels:
		p.add(field, labelsProblem(*value))
	}
}

func (p *problems) tooLarge(size int) {
	p.add("task", fmt.Sprintf("is %d bytes with its other fields; the limit is %s", size, SizeLimit))
}
