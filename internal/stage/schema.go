package stage

import (
	"strings"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/schema"
	"github.com/redraft/redraft/internal/textutil"
	"github.com/redraft/redraft/tasks"
)

// Conform turns a text from a model or a person into the task's draft, and says why that is unfit to use, or
// nothing. With an output schema the draft is the JSON in the text. Without one it is the text itself.
func Conform(task tasks.Spec, text string) (draft, flaw string) {
	text = textutil.Valid(text)
	if flaw = Flaw(model.Reply{}, text); flaw != "" || len(task.OutputSchema) == 0 {
		return text, flaw
	}
	compiled, err := schema.Compile(task.OutputSchema)
	if err != nil {
		return text, "the task's output_schema " + err.Error()
	}
	if draft, err = compiled.Find(text); err != nil {
		return draft, strings.TrimSuffix(textutil.Valid(err.Error()), ".")
	}
	if task.OutputFile != "" {
		draft += "\n"
	}
	return draft, ""
}
