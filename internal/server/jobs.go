package server

import (
	"context"
	"fmt"
	"net/http"
)

func (a *api) showJob(w http.ResponseWriter, r *http.Request) error {
	job, err := a.client.Job(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, job)
}

func (a *api) cancelJob(w http.ResponseWriter, r *http.Request) error {
	return a.changeJob(w, r, &struct{}{}, a.client.Cancel)
}

func (a *api) retryJob(w http.ResponseWriter, r *http.Request) error {
	var options retryOptions
	return a.changeJob(w, r, &options, a.retry(&options))
}

// changeJob is changeBatch for a job. It reads the job first, so that a batch's id in a job's path
// cannot cancel the whole batch.
func (a *api) changeJob(w http.ResponseWriter, r *http.Request, options any, change func(context.Context, string) error) error {
	if err := readOptions(r, options); err != nil {
		return err
	}
	job, err := a.client.Job(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	if err := change(r.Context(), job.ID); err != nil {
		return err
	}
	if job, err = a.client.Job(r.Context(), job.ID); err != nil {
		return fmt.Errorf("the change was made, but the job cannot be read: %w", err)
	}
	return writeJSON(w, http.StatusOK, job)
}
