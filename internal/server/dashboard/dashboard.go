// Package dashboard serves the pages that show and steer batches in a browser.
//
// Every page is whole without JavaScript, and every action is a form. One script fetches the open
// page again and patches in what changed. No page has an inline script or style, so all work under
// a strict content security policy.
package dashboard

import (
	"embed"
	"net/http"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/fault"
)

//go:embed static templates
var files embed.FS

type dashboard struct {
	client      *redraft.Client
	allowChecks bool
}

// New returns the dashboard's pages and actions. It trusts every request: the caller must
// authenticate them and refuse cross-origin writes. A submitted task may have a check only if
// allowChecks is set.
func New(client *redraft.Client, allowChecks bool) http.Handler {
	d := dashboard{client, allowChecks}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", show(d.overview))

	forms := newTaskForms(d)
	mux.Handle("GET /new", show(forms.open))
	mux.HandleFunc("GET /new/copy", forms.copy)
	mux.HandleFunc("POST /new", forms.receive)
	mux.Handle("POST /new/preview", show(forms.preview))

	mux.Handle("GET /batches/{batch}", show(d.batch))
	mux.Handle("POST /batches/{batch}/cancel", act(onBatch(d.cancel), d.batch))
	mux.Handle("POST /batches/{batch}/retry", act(onBatch(d.retry), d.batch))
	mux.Handle("POST /batches/{batch}/resume", act(onBatch(d.resume), d.batch))

	mux.Handle("GET /jobs/{job}", show(d.job))
	mux.HandleFunc("GET /jobs/{job}/drafts/{attempt}", d.serveDraft)
	mux.Handle("POST /jobs/{job}/cancel", act(onJob(d.cancel), d.job))
	mux.Handle("POST /jobs/{job}/retry", act(onJob(d.retry), d.job))
	mux.Handle("POST /jobs/{job}/approve", act(onJob(d.approve), d.job))
	mux.Handle("POST /jobs/{job}/reject", act(onJob(d.reject), d.job))
	mux.Handle("POST /jobs/{job}/edit", act(onJob(d.edit), d.job))
	mux.Handle("POST /jobs/{job}/send-back", act(onJob(d.sendBack), d.job))
	mux.HandleFunc("GET /jobs/{job}/attachments/{n}", d.serveAttachment)
	d.mountDesk(mux)

	mux.Handle("GET /static/{file}", http.FileServerFS(files))
	mux.Handle("GET /", show(func(*http.Request) (page, error) {
		return page{}, fault.NotFoundf("there is no page at this address")
	}))
	return mux
}
