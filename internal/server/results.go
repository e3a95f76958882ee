package server

import (
	"net/http"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/export"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// results streams jobs in flat memory, however many are asked for.
func (a *api) results(w http.ResponseWriter, r *http.Request) error {
	after, err := number(r, "after", 0, spec.MaxJobs)
	if err != nil {
		return err
	}
	limit, err := number(r, "limit", 1, spec.MaxJobs)
	if err != nil {
		return err
	}
	batch, err := a.batch(r)
	if err != nil {
		return err
	}
	filter := redraft.Filter{State: tasks.State(r.URL.Query().Get("state")), After: after}

	w.Header().Set("Content-Type", "application/x-ndjson")
	sent := 0
	err = export.JSONL(w, func(yield func(tasks.Job, error) bool) {
		for job, err := range a.client.Results(r.Context(), batch.ID, filter) {
			if err == nil {
				sent++
			}
			if !yield(job, err) || sent == limit {
				return
			}
		}
	})
	if err != nil && sent > 0 {
		a.log.Warn("results were cut short", "batch", batch.ID, "error", err)
		// The status has gone out. Only a broken connection keeps a part from passing for the whole.
		panic(http.ErrAbortHandler)
	}
	return err
}
