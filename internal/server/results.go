package server

import (
	"io"
	"iter"
	"mime"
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
	format, err := oneOf(r, "format", "jsonl", "csv")
	if err != nil {
		return err
	}
	unreviewed, err := oneOf(r, "unreviewed", "false", "true")
	if err != nil {
		return err
	}
	batch, err := a.batch(r)
	if err != nil {
		return err
	}
	filter := redraft.Filter{State: tasks.State(r.URL.Query().Get("state")), Unreviewed: unreviewed == "true", After: after}
	jobs := limited(a.client.Results(r.Context(), batch.ID, filter), limit)
	if format == "csv" {
		return a.stream(w, r, export.TableCSV.MediaType(), func(w io.Writer) error { return export.CSV(w, batch, jobs) })
	}
	return a.stream(w, r, "application/x-ndjson", func(w io.Writer) error { return export.JSONL(w, jobs) })
}

// limited yields the first limit jobs, or all for zero.
func limited(jobs iter.Seq2[tasks.Job, error], limit int) iter.Seq2[tasks.Job, error] {
	return func(yield func(tasks.Job, error) bool) {
		sent := 0
		for job, err := range jobs {
			if sent++; !yield(job, err) || sent == limit {
				return
			}
		}
	}
}

func (a *api) table(w http.ResponseWriter, r *http.Request) error {
	format, err := oneOf(r, "format", export.TableCSV, export.TableXLSX)
	if err != nil {
		return err
	}
	batch, err := a.batch(r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": batch.ID + "." + string(format)}))
	return a.stream(w, r, format.MediaType(), func(w io.Writer) error {
		return export.Table(w, format, batch, a.client.Results(r.Context(), batch.ID, redraft.Filter{}))
	})
}
