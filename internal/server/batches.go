package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/google/uuid"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/internal/server/remote"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

const defaultPageSize, maxPageSize = 50, 1000

func (a *api) submit(w http.ResponseWriter, r *http.Request) error {
	body, err := remote.ReadBody(r)
	if err != nil {
		return err
	}
	if err := a.submissions.Acquire(r.Context()); err != nil {
		return err
	}
	defer a.submissions.Release()
	submission, err := remote.Parse(body, a.allowChecks)
	if err != nil {
		return err
	}
	if keys := r.Header.Values("Idempotency-Key"); len(keys) > 0 {
		// The caller counts on the key, and would pay twice if it were dropped.
		if submission.Key = keys[0]; len(keys) > 1 || submission.Key == "" {
			return fault.Invalidf("Idempotency-Key is empty or repeated; send one key, or leave the header out")
		}
	}
	batch, err := a.client.Enqueue(r.Context(), submission)
	if err != nil {
		return err
	}
	w.Header().Set("Location", "/v1/batches/"+batch.ID)
	if batch.Existing {
		return writeJSON(w, http.StatusOK, batch)
	}
	return writeJSON(w, http.StatusCreated, batch)
}

type batchPage struct {
	Batches []tasks.Batch `json:"batches"`
	// Next is the "after" of the next page.
	Next tasks.Optional `json:"next"`
}

// list pages by id and not by position, so that new batches do not shift the pages.
func (a *api) list(w http.ResponseWriter, r *http.Request) error {
	limit, err := number(r, "limit", 1, maxPageSize)
	if err != nil {
		return err
	}
	labels, err := spec.ParseLabels(r.URL.Query()["label"])
	if err != nil {
		return fault.Invalid(err)
	}
	page := batchPage{Batches: []tasks.Batch{}}
	for batch, err := range a.client.List(r.Context(), redraft.ListOptions{After: r.URL.Query().Get("after"), Labels: &labels}) {
		switch {
		case err != nil:
			return err
		case len(page.Batches) < cmp.Or(limit, defaultPageSize):
			page.Batches = append(page.Batches, batch)
		default:
			page.Next = tasks.Optional(page.Batches[len(page.Batches)-1].ID)
			return writeJSON(w, http.StatusOK, page)
		}
	}
	return writeJSON(w, http.StatusOK, page)
}

// batch reads the batch that the path names. The Client would also take a job's id for it, and then
// act on the job alone or on the whole batch, which a caller cannot tell from the path.
func (a *api) batch(r *http.Request) (tasks.Batch, error) {
	id := r.PathValue("id")
	batch, err := a.client.Batch(r.Context(), id)
	if err == nil && present.IsJob(id) {
		err = fault.NotFoundf("%s is a job's id; use /v1/jobs/ for it, or its batch's id, %s", id, batch.ID)
	}
	return batch, err
}

func (a *api) showBatch(w http.ResponseWriter, r *http.Request) error {
	batch, err := a.batch(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, batch)
}

// deleteBatch does not read the batch first, so that one whose records are damaged can be deleted. It takes no
// "last", since clients and proxies repeat a DELETE, and each repeat would delete another batch.
func (a *api) deleteBatch(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("id")
	if present.IsJob(id) {
		return fault.NotFoundf("%.80s is a job's id; only a whole batch can be deleted", id)
	}
	if uuid.Validate(id) != nil {
		return fault.NotFoundf("%.80q names no batch to delete; give the batch's own id, which is a UUID", id)
	}
	if err := a.client.Delete(r.Context(), id); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (a *api) cancelBatch(w http.ResponseWriter, r *http.Request) error {
	return a.changeBatch(w, r, &struct{}{}, a.client.Cancel)
}

type retryOptions struct {
	Rejected   bool            `json:"rejected"`
	Unreviewed bool            `json:"unreviewed"`
	Feedback   json.RawMessage `json:"feedback"`
}

// retry returns the change for a batch or a job. The options are filled in before it is called.
func (a *api) retry(options *retryOptions) func(context.Context, string) error {
	return func(ctx context.Context, id string) error {
		feedback, err := optionalText("feedback", options.Feedback)
		if err != nil {
			return err
		}
		return a.client.Retry(ctx, id, redraft.RetryOptions{Rejected: options.Rejected, Unreviewed: options.Unreviewed, Feedback: feedback})
	}
}

func (a *api) retryBatch(w http.ResponseWriter, r *http.Request) error {
	var options retryOptions
	return a.changeBatch(w, r, &options, a.retry(&options))
}

func (a *api) resume(w http.ResponseWriter, r *http.Request) error {
	var options struct {
		Budget positive[float64] `json:"budget"`
	}
	return a.changeBatch(w, r, &options, func(ctx context.Context, id string) error {
		budget, err := options.Budget.get("budget")
		if err != nil {
			return err
		}
		return a.client.Resume(ctx, id, redraft.ResumeOptions{Budget: budget})
	})
}

// changeBatch reads the body into options, makes a change and answers with the batch as it then is.
func (a *api) changeBatch(w http.ResponseWriter, r *http.Request, options any, change func(context.Context, string) error) error {
	if err := readOptions(r, options); err != nil {
		return err
	}
	batch, err := a.batch(r)
	if err != nil {
		return err
	}
	if err := change(r.Context(), batch.ID); err != nil {
		return err
	}
	if batch, err = a.client.Batch(r.Context(), batch.ID); err != nil {
		return fmt.Errorf("the change was made, but the batch cannot be read: %w", err)
	}
	return writeJSON(w, http.StatusOK, batch)
}
