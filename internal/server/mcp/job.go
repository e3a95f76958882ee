package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/internal/textutil"
	"github.com/redraft/redraft/tasks"
)

const (
	nameBytes   = 200
	remarkBytes = 1500

	noResultYet = "NO RESULT YET. "
	askAgain    = "Call status with this id and wait_seconds."
)

// A jobView is the part of a job that a model acts on. The note comes before the text that it is about.
type jobView struct {
	ID         string      `json:"id"`
	Name       string      `json:"name"`
	State      tasks.State `json:"state"`
	Unreviewed bool        `json:"unreviewed,omitempty"`
	ReusedFrom string      `json:"reused_from,omitempty"`
	Attempts   int         `json:"attempts"`
	CostUSD    *float64    `json:"cost_usd"`
	Note       string      `json:"note,omitempty"`
	WaitsFor   string      `json:"waits_for,omitempty"`
	Feedback   string      `json:"feedback,omitempty"`
	Error      string      `json:"error,omitempty"`

	OutputFile string `json:"output_file,omitempty"`
	// Diff is the change to a project that Output makes, where Output is not that diff itself.
	Diff string `json:"diff,omitempty"`
	// Output is set only for an approved or completed job.
	Output string `json:"output,omitempty"`
	// Data is Output as JSON, where the task has a schema and Output is not clipped.
	Data            json.RawMessage `json:"data,omitempty"`
	UnapprovedDraft string          `json:"unapproved_draft,omitempty"`
	// NextOffset is where the rest of a clipped text starts.
	NextOffset int `json:"next_offset,omitempty"`
}

// readJob returns a job and its view. The view of an unfinished job says what its batch waits for, so that a model does
// not keep polling a job that only the user can unblock.
func (s *session) readJob(ctx context.Context, id string) (tasks.Job, jobView, error) {
	job, err := s.client.Job(ctx, id)
	view := viewJob(job)
	if err != nil || job.State.Ended() || job.State == tasks.Held {
		return job, view, err
	}
	batch, err := s.client.Batch(ctx, job.ID)
	view.WaitsFor = shorten(string(batch.Reason), remarkBytes)
	view.Note = noResultYet + cmp.Or(userActionNote(batch), askAgain)
	return job, view, err
}

// viewJob describes a job, without any draft.
func viewJob(job tasks.Job) jobView {
	view := jobView{
		ID: job.ID, Name: shorten(job.Name, nameBytes), State: job.State, Attempts: job.Attempts,
		CostUSD: job.CostUSD, OutputFile: job.OutputFile, Unreviewed: job.Unreviewed, ReusedFrom: job.ReusedFrom,
	}
	if job.Unreviewed {
		view.Note = "UNREVIEWED. " + present.LeftOut
	}
	if !job.State.Succeeded() {
		view.Note = whyNoResult(job)
		view.Feedback, view.Error = shorten(job.Feedback, remarkBytes), shorten(string(job.Error), remarkBytes)
	}
	return view
}

func whyNoResult(job tasks.Job) string {
	switch {
	case job.State == tasks.Rejected:
		return "NO RESULT. The work was rejected, and the feedback says why."
	case job.State.Ended():
		return fmt.Sprintf("NO RESULT. The job ended as %s.", job.State)
	case job.State == tasks.Held:
		return noResultYet + "The user must approve the draft. Ask them to read it with: redraft status " + job.ID
	}
	return noResultYet + askAgain
}

// An excerpt chooses the bytes of a job's text to show.
type excerpt struct {
	offset, size int
	// unapproved also shows a draft that is no result.
	unapproved bool
}

func (v jobView) withText(job tasks.Job, want excerpt) jobView {
	text := job.FinalOutput
	from := runeStart(text, want.offset)
	to := runeStart(text, from+want.size)
	more := ""
	switch {
	case job.State.Succeeded():
		if v.Output = text[from:to]; job.Diff != text && from == 0 {
			v.Diff = shorten(job.Diff, want.size)
		}
		if v.Output == text {
			v.Data = job.Data
		}
		if job.Files != nil && len(job.Files) == 0 {
			v.Note = sentences(v.Note, present.Output(job))
		}
	case want.unapproved:
		v.UnapprovedDraft, more = text[from:to], ", include_unapproved=true"
	default:
		return v
	}
	if to < len(text) {
		v.NextOffset = to
		v.Note = sentences(v.Note, fmt.Sprintf(
			"CLIPPED at byte %d of %d. For the rest, call results with id=%s%s and offset=%[1]d.", to, len(text), job.ID, more))
	}
	return v
}

// runeStart moves an offset back, if need be, to the end of the text or the start of a character.
func runeStart(text string, offset int) int {
	before, _ := textutil.Clip(text, offset)
	return len(before)
}

// shorten keeps both ends of a text, since a check's output tends to have its verdict last.
func shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return text[:runeStart(text, size/2)] + " […] " + text[runeStart(text, len(text)-size/2):]
}

func sentences(first, second string) string { return strings.TrimSpace(first + " " + second) }
