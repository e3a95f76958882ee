package dashboard

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/redraft/redraft/internal/textutil"
	"github.com/redraft/redraft/tasks"
)

// mostEditBytes is the longest text that a page offers for editing.
const mostEditBytes = 256 << 10

// verdictForms are what a person can do about a job's newest draft. A job's page and the desk share them.
type verdictForms struct {
	tasks.Job
	// The forms' addresses are below path, and carry query.
	path  string
	query url.Values

	TakesFeedback, TakesEdit bool
	// Editable is the text that an edit starts from, with its hidden characters spelled out. NotEditable says why there is none.
	Editable, NotEditable string
	// TypedFeedback and TypedEdit are the text of a form that was refused.
	TypedFeedback, TypedEdit string
}

func (d dashboard) readVerdictForms(r *http.Request, job tasks.Job, batch tasks.Batch) verdictForms {
	f := verdictForms{Job: job, path: jobPath(job.ID), TypedFeedback: r.PostForm.Get("feedback"), TypedEdit: r.PostForm.Get("text")}
	if job.Attempts == 0 || batch.Cancelled {
		return f
	}
	f.TakesFeedback = f.Held() || job.State.Ended() && job.State != tasks.Skipped
	if f.TakesEdit = f.Held() || job.State == tasks.Rejected; f.TakesEdit {
		var err error
		if f.Editable, err = d.editable(r.Context(), job); err != nil {
			f.NotEditable = err.Error()
		}
	}
	return f
}

// editable asks the client only about a change to files or a flawed reply, since that loads the job's whole input.
func (d dashboard) editable(ctx context.Context, job tasks.Job) (string, error) {
	draft := newest(job)
	text := draft.Draft
	if draft.Change != nil || draft.Flaw != "" {
		edit, err := d.client.PrepareEdit(ctx, job.ID)
		if err != nil {
			return "", err
		}
		text = edit.Text
	}
	if job.OutputFile == "" && readData(job.OutputSchema, text) != nil {
		text = indented(text)
	}
	if len(text) > mostEditBytes {
		return "", fmt.Errorf("this draft is too long to edit here; paste a whole new text, or run: redraft approve %s --edit", job.ID)
	}
	return textutil.Escape(text), nil
}

// indented gives each field a line, if a text is JSON on one line and stays short enough to edit.
func indented(text string) string {
	var out bytes.Buffer
	if strings.Contains(strings.TrimSpace(text), "\n") || json.Indent(&out, []byte(text), "", "  ") != nil || out.Len() > mostEditBytes {
		return text
	}
	return out.String()
}

// newest is the zero attempt for a job that has no draft.
func newest(job tasks.Job) tasks.Attempt {
	if len(job.History) == 0 {
		return tasks.Attempt{}
	}
	return job.History[len(job.History)-1]
}

// failedEdit reports whether a job is held because a person's text did not fit its schema or pass its check.
func failedEdit(job tasks.Job) bool {
	last := newest(job)
	return job.State == tasks.Held && last.Model == tasks.Person && (last.Flaw != "" || last.Check != nil && !last.Check.Passed)
}

func (f verdictForms) FailedEdit() bool { return failedEdit(f.Job) }

func (f verdictForms) Held() bool { return f.State == tasks.Held }

func (f verdictForms) TakesApproval() bool { return f.Held() && f.TakesEdit && !f.FailedEdit() }

// pinned is the page's Held: it names the draft that the forms could approve, if there is one.
func (f verdictForms) pinned() string {
	if !f.TakesEdit {
		return ""
	}
	return fmt.Sprint(f.ID, "-", f.State, "-", f.Attempts, "-", newest(f.Job).Digest)
}

// Hidden is the first character that is spelled out in the text to edit, if there is one.
func (f verdictForms) Hidden() string { return textutil.FirstEscape(f.Editable) }

// Address is that of the page which has the forms.
func (f verdictForms) Address() string { return withQuery(f.path, f.query) }

// Action is the address of a form. It names the draft there, where no browser restores an older value as it
// may in a field.
func (f verdictForms) Action(verb string) string {
	draft := newest(f.Job)
	query := url.Values{"attempt": {strconv.Itoa(draft.Number)}, "digest": {draft.Digest}}
	maps.Copy(query, f.query)
	return withQuery(f.path+"/"+verb, query)
}
