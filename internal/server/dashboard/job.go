package dashboard

import (
	"io"
	"net/http"
	"strconv"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

var jobTemplate = parsePage("job", "review")

type jobPage struct {
	tasks.Job
	Number int
	Batch  batchPage
	Drafts []draft
	// Pipeline is the address of the job's place in its graph.
	Pipeline string
	Forms    verdictForms
}

// A draft is an attempt with its changes from the one before.
type draft struct {
	tasks.Attempt
	Newest bool
	View   draftView
}

// Earlier is the attempt before the newest, if there is one.
func (p jobPage) Earlier() *tasks.Attempt {
	if len(p.History) < 2 {
		return nil
	}
	return &p.History[len(p.History)-2]
}

func (d draft) Edit() bool { return d.Model == tasks.Person }

func (jobPage) LeftOut() string { return present.LeftOut }

func (d dashboard) job(r *http.Request) (page, error) {
	job, err := d.client.Job(r.Context(), r.PathValue("job"))
	if err != nil {
		return page{}, err
	}
	body, err := d.readJobPage(r, job, 0)
	if err != nil {
		return page{}, err
	}
	at, err := selectionOf(body.Batch.ID, r)
	if err != nil {
		return page{}, err
	}
	body.Batch.Selection, body.Forms.query = at, at.Fields()
	if job.Step > 0 {
		place := placeOf(body.Batch.Batch, job)
		body.Pipeline = at.steps(place.row, place.first)
	}
	return page{template: jobTemplate, Title: job.Name, Live: at.Job(job.ID), Busy: !job.State.Ended(), Held: body.Forms.pinned(), Body: body}, nil
}

// readJobPage reads what a job's page and the desk both show. It leaves out the drafts before an index.
func (d dashboard) readJobPage(r *http.Request, job tasks.Job, firstDraft int) (jobPage, error) {
	batch, err := d.client.Batch(r.Context(), job.ID)
	if err != nil {
		return jobPage{}, err
	}
	body := jobPage{Job: job, Number: present.JobNumber(job.ID), Batch: batchPage{Batch: batch}, Forms: d.readVerdictForms(r, job, batch)}
	for i := firstDraft; i < len(job.History); i++ {
		body.Drafts = append(body.Drafts, draft{Attempt: job.History[i], Newest: i == len(job.History)-1, View: viewDraft(job, i)})
	}
	return body, nil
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
