package dashboard

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// A formInput is one field of the form for a new task, as the template shows it.
type formInput struct {
	spec.Form
	Name string
	// Control selects the markup in new.html.
	Control string
	// Typed and Checked are what the field held in a form that was refused.
	Typed   string
	Checked bool
}

var controls = map[spec.Kind]string{
	spec.Text: "textarea", spec.Label: "line", spec.FileName: "word", spec.Model: "word", spec.Level: "word",
	spec.Bool: "checkbox", spec.OptionalBool: "checkbox", spec.Count: "whole", spec.OptionalInt: "whole", spec.Budget: "decimal",
}

// A hintPart is a run of plain text and the code that follows it, if any.
type hintPart struct{ Text, Code string }

// HintParts splits the hint at its backquotes.
func (in formInput) HintParts() (parts []hintPart) {
	for rest := in.Hint; rest != ""; {
		var part hintPart
		part.Text, rest, _ = strings.Cut(rest, "`")
		part.Code, rest, _ = strings.Cut(rest, "`")
		parts = append(parts, part)
	}
	return parts
}

// formSection lists the inputs of one section, without those that the server would refuse.
func formSection(section spec.Section, form url.Values, allowChecks bool) []formInput {
	all := append(formInputs(spec.TaskFields, form, allowChecks), formInputs(spec.BatchFields, form, allowChecks)...)
	all = slices.DeleteFunc(all, func(in formInput) bool { return in.Section != section })
	slices.SortStableFunc(all, func(a, b formInput) int { return cmp.Compare(a.Order, b.Order) })
	return all
}

func formInputs[T any](table spec.Table[T], form url.Values, allowChecks bool) (all []formInput) {
	for _, field := range table {
		if name := inputName(field); field.Remote.Allows(allowChecks) {
			all = append(all, formInput{field.Form, name, controls[field.Value.Kind], form.Get(name), form.Has(name)})
		}
	}
	return all
}

func inputName[T any](field *spec.Field[T]) string {
	if field.Value.Kind == spec.OptionalBool {
		return "no_" + field.Name
	}
	return field.Name
}

// taskFile writes what the form holds as a task file in JSON.
func taskFile(form url.Values) ([]byte, error) {
	var task tasks.Spec
	var batch tasks.Submission
	if err := cmp.Or(readInputs(spec.TaskFields, &task, form), readInputs(spec.BatchFields, &batch, form)); err != nil {
		return nil, err
	}
	document := map[string]any{"tasks": []tasks.Spec{task}}
	for _, field := range spec.BatchFields {
		if field.IsSet(&batch) {
			document[field.Name] = field.Value.In(&batch)
		}
	}
	return json.Marshal(document)
}

// readInputs also reads the fields that this server hides, so that they are refused and not dropped.
func readInputs[T any](table spec.Table[T], into *T, form url.Values) (err error) {
	for _, field := range table {
		name := inputName(field)
		if field.Form.Section == spec.NotInForm || !form.Has(name) {
			continue
		}
		switch to := field.Value.In(into).(type) {
		case *string:
			if *to = typed(form, name); field.Value.Kind != spec.Text || field.Form.Code {
				*to = strings.TrimSpace(*to)
			}
		case *bool:
			*to = true
		case **bool:
			*to = new(false)
		case *int:
			*to, err = wholeNumber(form, name)
		case **int:
			if form.Get(name) != "" {
				*to = new(0)
				**to, err = wholeNumber(form, name)
			}
		case *float64:
			*to, err = budgetOf(form)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
