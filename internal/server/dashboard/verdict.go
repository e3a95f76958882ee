package dashboard

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/fault"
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
	// Editable is the text that an edit starts from. NotEditable says why there is none.
	Editable, NotEditable string
	// TypedFeedback and TypedEdit are the text of a form that was refused.
	TypedFeedback, TypedEdit string
}

func (d dashboard) readForms(r *http.Request, job tasks.Job, batch tasks.Batch) verdictForms {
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
	if len(text) > mostEditBytes {
		return "", fmt.Errorf("this draft is too long to edit here; paste a whole new text, or run: redraft approve %s --edit", job.ID)
	}
	return text, nil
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

// Action is the address of a form. It names the draft there, where no browser restores an older value as it
// may in a field.
func (f verdictForms) Action(verb string) string {
	draft := newest(f.Job)
	query := url.Values{"attempt": {strconv.Itoa(draft.Number)}, "digest": {draft.Digest}}
	maps.Copy(query, f.query)
	return withQuery(f.path+"/"+verb, query)
}

// seenDraft refuses a form that names no draft, which the client would apply to whichever is held.
func seenDraft(form url.Values) (attempt int, digest string, err error) {
	attempt, err = wholeNumber(form, "attempt")
	if digest = form.Get("digest"); err == nil && digest == "" && attempt == 0 {
		err = fault.Invalidf("a verdict must name the attempt that it is for; read the draft and try again")
	}
	return attempt, digest, err
}

func (d dashboard) approve(r *http.Request, id string) error {
	return d.judge(r, id, redraft.JudgeOptions{Approved: true})
}

func (d dashboard) reject(r *http.Request, id string) error {
	return d.judge(r, id, redraft.JudgeOptions{Feedback: typed(r.Form, "feedback")})
}

func (d dashboard) judge(r *http.Request, id string, verdict redraft.JudgeOptions) (err error) {
	if verdict.Attempt, verdict.Digest, err = seenDraft(r.Form); err != nil {
		return err
	}
	return d.client.Judge(r.Context(), id, verdict)
}

func (d dashboard) edit(r *http.Request, id string) (err error) {
	edit := redraft.EditOptions{Text: typed(r.Form, "text")}
	if edit.Attempt, edit.Digest, err = seenDraft(r.Form); err != nil {
		return err
	}
	return d.client.Edit(r.Context(), id, edit)
}

// sendBack refuses empty feedback, which the client would take for a plain retry.
func (d dashboard) sendBack(r *http.Request, id string) error {
	feedback := typed(r.Form, "feedback")
	if strings.TrimSpace(feedback) == "" {
		return fault.Invalidf("a job that is sent back needs feedback, which tells the worker what to change")
	}
	return d.client.Retry(r.Context(), id, redraft.RetryOptions{Feedback: feedback})
}
