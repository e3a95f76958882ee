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

	lock := newLock(options.Token)
	public := http.NewServeMux()
	public.Handle("/", lock.admit(a.limitUploads(private)))
	public.Handle("GET /static/", pages)
	public.HandleFunc("GET "+signInPath, lock.signIn)
	public.HandleFunc("POST "+signInPath, lock.signIn)

	return a.front(knownHosts(options.Hosts, sameOrigin(public)))
}

// Monitor returns /healthz and /metrics alone. It takes no cookie, so a page that a browser was lured
// to has nothing to borrow, and it can answer to whatever name a scraper knows the host by.
func Monitor(client *redraft.Client, options Options) http.Handler {
	private := http.NewServeMux()
	private.HandleFunc("/", noRoute)
	a := newAPI(client, options)
	a.mount(private, metricsRoute)
	return a.front(newLock(options.Token).admitBearer(private))
}

// An api holds what the handlers share.
type api struct {
	client      *redraft.Client
	allowChecks bool
	log         *slog.Logger
	submissions remote.Slots
}

func newAPI(client *redraft.Client, options Options) *api {
	return &api{client, options.AllowChecks, cmp.Or(options.Log, slog.New(slog.DiscardHandler)), make(remote.Slots, remote.MaxSubmissions)}
}

// front puts /healthz ahead of every guard, since a probe has no token and uses any name.
func (a *api) front(guarded http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", guarded)
	a.mount(mux, healthRoute)
	return safeHeaders(mux)
}
