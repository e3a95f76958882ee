package dashboard

import (
	"net/http"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

var deskTemplate = parsePage("desk", "review")

// mountDesk adds the desk of all batches and that of each batch.
func (d dashboard) mountDesk(mux *http.ServeMux) {
	for _, desk := range []string{"/desk", "/batches/{batch}/desk"} {
		mux.Handle("GET "+desk, show(d.desk))
		mux.Handle("GET "+desk+"/{job}", show(d.desk))
		mux.Handle("POST "+desk+"/{job}/approve", act(atDesk(d.approve), d.desk))
		mux.Handle("POST "+desk+"/{job}/reject", act(atDesk(d.reject), d.desk))
		mux.Handle("POST "+desk+"/{job}/edit", act(d.editAtDesk, d.desk))
		mux.Handle("POST "+desk+"/{job}/send-back", act(atDesk(d.sendBack), d.desk))
		mux.Handle("GET "+desk+"/all", show(d.heldList))
		mux.Handle("POST "+desk+"/all", act(d.approveListed, d.heldList))
	}
}

// atDesk makes a change to a job, and goes on to the next one.
func atDesk(apply change) action {
	return func(r *http.Request) (string, error) {
		_, err := onJob(apply)(r)
		return trailOf(r).past(r.PathValue("job")).next(), err
	}
}

// editAtDesk stays on a job whose edit fails at once. It does not wait for a check.
func (d dashboard) editAtDesk(r *http.Request) (string, error) {
	next, err := atDesk(d.edit)(r)
	if err != nil {
		return "", err
	}
	if job, err := d.client.Job(r.Context(), r.PathValue("job")); err == nil && newest(job).Flaw != "" {
		return trailOf(r).at(job.ID), nil
	}
	return next, nil
}

type deskPage struct {
	trail
	// Left counts the held jobs, with the one on show. Busy counts those that may yet be held.
	Left, Busy int
	// Batch is the desk's own, if it has one.
	Batch *tasks.Batch
	// Job is nil when nothing is held.
	Job *jobPage
	// Previous is the job that Back leads to.
	Previous   *tasks.Job
	Back, Skip string
}

// desk shows the job that the address names, or else the next held one.
func (d dashboard) desk(r *http.Request) (page, error) {
	ctx, body := r.Context(), deskPage{trail: trailOf(r)}
	batches, err := d.deskBatches(ctx, body.batch)
	if err != nil {
		return page{}, err
	}
	for _, batch := range batches {
		body.Left += batch.Counts[tasks.Held]
		body.Busy += batch.Total - batch.Ended() - batch.Counts[tasks.Held]
	}
	if body.batch != "" {
		body.Batch, body.batch = &batches[0], batches[0].ID
	}
	previous, before := body.back()
	if job, err := d.client.Job(ctx, previous); err == nil { // There may be none, or its batch may have been deleted.
		body.Previous, body.Back = &job, before.at(job.ID)
	}

	var job tasks.Job
	if id := r.PathValue("job"); id != "" {
		job, err = d.client.Job(ctx, id)
	} else {
		job, err = d.nextHeld(ctx, batches, body.Previous)
	}
	switch {
	case err != nil:
		return page{}, err
	case job.ID == "":
		return page{template: deskTemplate, Title: "Desk", Live: body.next(), Busy: true, Body: body}, nil
	case body.batch != "" && present.BatchOf(job.ID) != body.batch:
		return page{}, fault.NotFoundf("job %s is not in batch %s", job.ID, body.batch)
	}
	shown, err := d.readJobPage(r, job, max(len(job.History)-1, 0))
	if err != nil {
		return page{}, err
	}
	shown.Forms.path, shown.Forms.query = body.jobPath(job.ID), body.query()
	body.Job, body.Skip = &shown, body.past(job.ID).next()
	return page{template: deskTemplate, Title: job.Name + " · Desk", Live: body.at(job.ID), Busy: true, Held: shown.Forms.pinned(), Body: body}, nil
}

// An outcome says what has become of the job that was shown before.
type outcome struct{ Class, Text string }

// Outcome needs a previous job.
func (p deskPage) Outcome() outcome {
	job, last := *p.Previous, newest(*p.Previous)
	switch {
	case failedEdit(job):
		return outcome{"bad", "The edit failed"}
	case job.State == tasks.Held:
		return outcome{"held", "Still held"}
	case !job.State.Ended() && last.Person != nil && !last.Person.Approved:
		return outcome{"running", "Sent back"}
	case !job.State.Ended() && last.Model == tasks.Person:
		return outcome{"running", "Checking the edit"}
	}
	return outcome{string(job.State), sentence(job.State)}
}
