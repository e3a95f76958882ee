package dashboard

import (
	"net/http"
	"strings"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// A taskPreview is what the form would start, or why it would start nothing. It is zero until there is a task.
type taskPreview struct {
	redraft.Preview
	Problems []formProblem
}

// preview answers the script while a person types. It saves nothing, and leaves the table out of the page.
func (t taskForms) preview(r *http.Request) (page, error) {
	if err := readForm(r); err != nil {
		return page{}, err
	}
	if err := t.readers.Acquire(r.Context()); err != nil {
		return page{}, err
	}
	defer t.readers.Release()
	form := t.sent(r.PostForm, nil)
	return page{template: newTemplate, Body: taskForm{Nonce: form.nonce, Started: form.started, Preview: t.previewOf(form)}}, nil
}

func (t taskForms) previewOf(form savedForm) taskPreview {
	task := form.values.Get("task")
	if strings.TrimSpace(task) == "" {
		return taskPreview{}
	}
	input, err := t.parse(form)
	if err != nil {
		return taskPreview{Problems: problemsOf(err)}
	}
	defer input.Close()
	preview, err := t.client.Preview(input.Submission)
	if err != nil {
		return taskPreview{Problems: problemsOf(err)}
	}
	// The notes on the file itself stand with the table. These are on how its rows fill in the task.
	for _, note := range input.Notes {
		if strings.Contains(note, "{{") || strings.Contains(note, "fill in") {
			preview.Warnings = append(preview.Warnings, note)
		}
	}
	if form.file == nil && len(spec.Placeholders(tasks.Spec{Task: task})) > 0 {
		preview.Warnings = append(preview.Warnings, "there is no table, so whatever stands in {{double braces}} is sent as it is")
	}
	preview.Assumptions = strings.ReplaceAll(preview.Assumptions, "max_tokens", "the longest length that you set,")
	return taskPreview{Preview: preview}
}
