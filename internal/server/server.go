// Package server offers a Client over HTTP: the API, the dashboard, and the guard in front of both.
// It holds no rule about jobs; each handler reads a request, calls the Client and writes its answer.
package server

import (
	"cmp"
	"log/slog"
	"net/http"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/server/dashboard"
	"github.com/redraft/redraft/internal/server/remote"
)

// Options are for [New] and [Monitor].
type Options struct {
	// Token is required. Without one, nobody gets in.
	Token string
	// AllowChecks accepts tasks that have a check, and so lets callers run commands in the sandbox.
	AllowChecks bool
	// Hosts are the names to answer to besides localhost and IP addresses, for a proxy or a container.
	Hosts []string
	Log   *slog.Logger
}

// New returns the API and the dashboard, behind the token.
func New(client *redraft.Client, options Options) http.Handler {
	pages := dashboard.New(client, options.AllowChecks)
	private := http.NewServeMux()
	private.Handle("/", pages)
	private.HandleFunc("/v1/", noRoute)
	a := newAPI(client, options)
	a.mount(private, routes...)

	auth := newAuth(options.Token)
	public := http.NewServeMux()
	public.Handle("/", auth.admit(a.limitUploads(private)))
	public.Handle("GET /static/", pages)
	public.HandleFunc("GET "+signInPath, auth.signIn)
	public.HandleFunc("POST "+signInPath, auth.signIn)

	return a.withHealth(knownHosts(options.Hosts, sameOrigin(public)))
}

// Monitor returns /healthz and /metrics alone. It accepts no cookie, so another site cannot reach it through a signed-in
// browser. It therefore needs no list of host names, and answers to whichever a scraper uses.
func Monitor(client *redraft.Client, options Options) http.Handler {
	private := http.NewServeMux()
	private.HandleFunc("/", noRoute)
	a := newAPI(client, options)
	a.mount(private, metricsRoute)
	return a.withHealth(newAuth(options.Token).admitBearer(private))
}

// An api holds what the handlers share.
type api struct {
	client      *redraft.Client
	allowChecks bool
	log         *slog.Logger
	submissions remote.Semaphore
}

func newAPI(client *redraft.Client, options Options) *api {
	return &api{client, options.AllowChecks, cmp.Or(options.Log, slog.New(slog.DiscardHandler)), make(remote.Semaphore, remote.MaxSubmissions)}
}

// withHealth puts /healthz ahead of every guard, since a probe has no token and uses any name.
func (a *api) withHealth(guarded http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", guarded)
	a.mount(mux, healthRoute)
	return safeHeaders(mux)
}
