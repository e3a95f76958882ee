package server

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/fault"
)

// A route is one operation of the API. Its handler returns an error only before it has written.
type route struct {
	method, path string
	handle       func(*api, http.ResponseWriter, *http.Request) error
	query        []string
}

var (
	healthRoute  = route{"GET", "/healthz", (*api).health, nil}
	metricsRoute = route{"GET", "/metrics", (*api).metrics, nil}

	// routes are those that need the token.
	routes = []route{
		{"POST", "/v1/batches", (*api).submit, nil},
		{"GET", "/v1/batches", (*api).list, []string{"after", "label", "limit"}},
		{"GET", "/v1/batches/{id}", (*api).showBatch, nil},
		{"DELETE", "/v1/batches/{id}", (*api).deleteBatch, nil},
		{"GET", "/v1/batches/{id}/results", (*api).results, []string{"after", "format", "limit", "state", "unreviewed"}},
		{"GET", "/v1/batches/{id}/table", (*api).table, []string{"format"}},
		{"GET", "/v1/batches/{id}/events", (*api).events, nil},
		{"POST", "/v1/batches/{id}/approve", (*api).approveAll, nil},
		{"POST", "/v1/batches/{id}/cancel", (*api).cancelBatch, nil},
		{"POST", "/v1/batches/{id}/retry", (*api).retryBatch, nil},
		{"POST", "/v1/batches/{id}/resume", (*api).resume, nil},
		{"GET", "/v1/jobs/{id}", (*api).showJob, nil},
		{"POST", "/v1/jobs/{id}/approve", (*api).approve, nil},
		{"POST", "/v1/jobs/{id}/reject", (*api).reject, nil},
		{"POST", "/v1/jobs/{id}/cancel", (*api).cancelJob, nil},
		{"POST", "/v1/jobs/{id}/retry", (*api).retryJob, nil},
		{"GET", "/openapi.json", (*api).describe, nil},
		metricsRoute,
	}
)

// Routes lists every route of the API as "METHOD /pattern".
func Routes() []string {
	var patterns []string
	for _, r := range append(slices.Clip(routes), healthRoute) {
		patterns = append(patterns, r.method+" "+r.path)
	}
	return patterns
}

// mount adds routes to a mux, and an answer in the API's own shape for the methods that they lack.
func (a *api) mount(mux *http.ServeMux, routes ...route) {
	methods := map[string][]string{}
	for _, route := range routes {
		methods[route.path] = append(methods[route.path], route.method)
		mux.HandleFunc(route.method+" "+route.path, func(w http.ResponseWriter, r *http.Request) {
			err := route.checkQuery(r.URL.RawQuery)
			if err == nil {
				err = route.handle(a, w, r)
			}
			if err != nil {
				a.fail(w, r, err)
			}
		})
	}
	for path, allowed := range methods {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			refuse(w, http.StatusMethodNotAllowed, fmt.Sprintf("%s takes %s, not %.20s", path, strings.Join(allowed, " or "), r.Method))
		})
	}
}

// checkQuery refuses a parameter that would be ignored: "approve?attempt=1" must not approve attempt 2.
func (r route) checkQuery(raw string) error {
	if !strings.HasPrefix(r.path, "/v1/") {
		return nil // Probes and scrapers add parameters of their own.
	}
	query, err := url.ParseQuery(raw)
	if err != nil {
		return fault.Invalidf("the query is malformed: %w", err)
	}
	for name, values := range query {
		switch known := slices.Contains(r.query, name); {
		case known && len(values) > 1 && name != "label":
			return fault.Invalidf("the query parameter %q takes one value, and has %d", name, len(values))
		case known:
		case r.method == http.MethodPost:
			return fault.Invalidf("unknown query parameter %.40q; options go in the JSON body", name)
		case r.query == nil:
			return fault.Invalidf("unknown query parameter %.40q; %s takes none", name, r.path)
		default:
			return fault.Invalidf("unknown query parameter %.40q; %s takes %s", name, r.path, strings.Join(r.query, ", "))
		}
	}
	return nil
}

func noRoute(w http.ResponseWriter, r *http.Request) {
	refuse(w, http.StatusNotFound, fmt.Sprintf("there is no route %.100q", r.URL.Path))
}
