package dashboard

import (
	"cmp"
	"encoding/json"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
)

// A formInput is one field of a task or a batch, as the form for a new task shows it.
type formInput struct {
	spec.Form
	// Name is the input's name in the form, and key the field's name in a task file.
	Name, key string
	kind      spec.Kind
	ofBatch   bool
	// access says who is shown the input.
	access spec.Access
	// Templated says that a column can be put into it.
	Templated bool

	// Typed is what the input holds, Problem why that was refused, and Focus whether the page opens there.
	Typed, Problem string
	Focus          bool
}

// formInputs has an input for each field that some remote caller may set, in the order of the form.
var formInputs = func() []formInput {
	all := append(inputsOf(spec.TaskFields, false), inputsOf(spec.BatchFields, true)...)
	slices.SortStableFunc(all, func(a, b formInput) int {
		return cmp.Compare(cmp.Or(a.Order, math.MaxInt), cmp.Or(b.Order, math.MaxInt))
	})
	return all
}()

func inputsOf[T any](table spec.Table[T], ofBatch bool) (all []formInput) {
	for _, field := range table {
		if field.Remote == spec.Refused || field.StepsOnly || field.Form.Section == spec.NotInForm {
			continue
		}
		in := formInput{
			Form: field.Form, Name: field.Name, key: field.Name, kind: field.Value.Kind,
			ofBatch: ofBatch, access: field.Remote, Templated: field.Templated,
		}
		if in.Label == "" {
			in.Label, in.Hint = sentence(strings.ReplaceAll(field.Name, "_", " ")), field.Help
		}
		if needed := table.Find(field.OnlyWith); needed != nil {
			in.access = needed.Remote
		}
		switch {
		case in.kind == spec.OptionalBool:
			in.Name = "no_" + in.Name
		case ofBatch && spec.TaskFields.Find(field.Name) != nil:
			in.Name = "batch_" + in.Name
		}
		all = append(all, in)
	}
	return all
}

// Control selects the markup in new.html. Numbers are typed as text, because a browser's number field
// drops what it does not expect, so that 2,50 becomes 250.
func (in formInput) Control() string {
	switch in.kind {
	case spec.Text, spec.Schema, spec.Labels:
		return "textarea"
	case spec.Bool, spec.OptionalBool:
		return "checkbox"
	case spec.Count, spec.Positive, spec.OptionalInt:
		return "numeric"
	case spec.Budget, spec.OptionalFloat:
		return "decimal"
	case spec.Label:
		return "line"
	default:
		return "word"
	}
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

// value is what the input says, as a cell of a task file would say it. It is empty if the field is not set.
func (in formInput) value(form url.Values) string {
	switch text := typed(form, in.Name); {
	case text == "":
		return ""
	case in.kind == spec.Bool:
		return "true"
	case in.kind == spec.OptionalBool:
		return "false"
	case in.kind == spec.Text && !in.Code:
		return text
	default:
		return strings.TrimSpace(text)
	}
}

// taskFile writes the form as a task file in JSON, with every value as text, so that the readers of
// files decide what it means. It includes the inputs that this server hides, which are then refused and not dropped.
func taskFile(form url.Values) ([]byte, error) {
	task := map[string]string{"task": ""}
	document := map[string]any{"tasks": []map[string]string{task}}
	for _, in := range formInputs {
		switch value := in.value(form); {
		case value == "":
		case in.ofBatch:
			document[in.key] = value
		default:
			task[in.key] = value
		}
	}
	return json.Marshal(document)
}
