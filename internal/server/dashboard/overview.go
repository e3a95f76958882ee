package dashboard

import (
	"net/http"
	"net/url"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

const batchesPerPage = 20

var overviewTemplate = parsePage("overview")

type overview struct {
	Batches       []tasks.Batch
	Newest, Older string
	// Labels are those that the list is filtered by.
	Labels    tasks.Labels
	Processes []tasks.Process
}

func (d dashboard) overview(r *http.Request) (_ page, err error) {
	var body overview
	if body.Labels, err = spec.ParseLabels(r.URL.Query()["label"]); err != nil {
		return page{}, fault.Invalid(err)
	}
	after := r.URL.Query().Get("after")
	if after != "" {
		body.Newest = overviewPath("", body.Labels)
	}
	for batch, err := range d.client.List(r.Context(), redraft.ListOptions{After: after, Labels: &body.Labels}) {
		if err != nil {
			return page{}, err
		}
		if len(body.Batches) == batchesPerPage {
			body.Older = overviewPath(body.Batches[batchesPerPage-1].ID, body.Labels)
			break
		}
		body.Batches = append(body.Batches, batch)
	}
	if body.Processes, err = d.client.Processes(r.Context()); err != nil {
		return page{}, err
	}
	return page{template: overviewTemplate, Title: "Batches", Live: overviewPath(after, body.Labels), Busy: true, Body: body}, nil
}

func overviewPath(after string, labels tasks.Labels) string {
	query := url.Values{"label": present.Labels(labels)}
	if after != "" {
		query.Set("after", after)
	}
	return (&url.URL{Path: "/", RawQuery: query.Encode()}).String()
}
