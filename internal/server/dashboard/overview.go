package dashboard

import (
	"net/http"
	"net/url"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

const batchesPerPage = 20

var overviewTemplate = parsePage("overview")

type overview struct {
	Batches       []tasks.Batch
	Newest, Older string
	Processes     []tasks.Process
}

func (d dashboard) overview(r *http.Request) (_ page, err error) {
	var body overview
	after := r.URL.Query().Get("after")
	if after != "" {
		body.Newest = overviewPath("")
	}
	for batch, err := range d.client.List(r.Context(), redraft.ListOptions{After: after}) {
		if err != nil {
			return page{}, err
		}
		if len(body.Batches) == batchesPerPage {
			body.Older = overviewPath(body.Batches[batchesPerPage-1].ID)
			break
		}
		body.Batches = append(body.Batches, batch)
	}
	if body.Processes, err = d.client.Processes(r.Context()); err != nil {
		return page{}, err
	}
	return page{template: overviewTemplate, Title: "Batches", Live: overviewPath(after), Busy: true, Body: body}, nil
}

func overviewPath(after string) string {
	if after == "" {
		return "/"
	}
	return "/?after=" + url.QueryEscape(after)
}
