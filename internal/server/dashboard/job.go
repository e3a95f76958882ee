package dashboard

import (
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

var jobTemplate = parsePage("job")

type jobPage struct {
	tasks.Job
	Number int
	Batch  batchPage
	Drafts []draft
	// Pipeline is the address of the job's place in its graph.
	Pipeline string
	// Typed is the feedback of a rejection that was refused.
	Typed string
}

// A draft is an attempt with its changes from the one before.
type draft struct {
	tasks.Attempt
	Newest bool
	View   draftView
}

func (jobPage) LeftOut() string { return present.LeftOut }

// Digest is that of the newest draft, which must exist.
func (p jobPage) Digest() string { return p.History[len(p.History)-1].Digest }

func (d dashboard) job(r *http.Request) (page, error) {
	job, err := d.client.Job(r.Context(), r.PathValue("job"))
	if err != nil {
		return page{}, err
	}
	batch, err := d.client.Batch(r.Context(), job.ID)
	if err != nil {
		return page{}, err
	}
	at, err := selectionOf(batch.ID, r)
	if err != nil {
		return page{}, err
	}
	body := jobPage{
		Job: job, Number: present.JobNumber(job.ID), Drafts: draftsOf(job), Typed: r.PostForm.Get("feedback"),
		Batch: batchPage{Batch: batch, Selection: at},
	}
	if job.Step > 0 {
		place := placeOf(batch, job)
		body.Pipeline = at.steps(place.row, place.first)
	}
	p := page{template: jobTemplate, Title: job.Name, Live: at.Job(job.ID), Busy: !job.State.Ended(), Body: body}
	if job.State == tasks.Held {
		p.Held = fmt.Sprint(job.Attempts, "-", body.Digest())
	}
	return p, nil
}

func draftsOf(job tasks.Job) []draft {
	drafts := make([]draft, len(job.History))
	for i, attempt := range job.History {
		drafts[i] = draft{Attempt: attempt, Newest: i == len(drafts)-1, View: viewDraft(job, i)}
	}
	return drafts
}

// serveDraft sends a whole draft, exactly, in a form that no browser takes for a page.
func (d dashboard) serveDraft(w http.ResponseWriter, r *http.Request) {
	job, err := d.client.Job(r.Context(), r.PathValue("job"))
	if err != nil {
		showError(w, err)
		return
	}
	n, err := strconv.Atoi(r.PathValue("attempt"))
	if err != nil || n < 1 || n > len(job.History) {
		showError(w, fault.NotFoundf("job %s has no attempt %.20q", job.ID, r.PathValue("attempt")))
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = io.WriteString(w, job.History[n-1].Draft) // It fails only if the browser has gone.
}
