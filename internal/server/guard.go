package server

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// contentPolicy allows the dashboard's own files and nothing inline, so that even a draft that slipped
// through as markup could run no script and send nothing away.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func safeHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setSafeHeaders(w.Header())
		next.ServeHTTP(w, r)
	})
}

func setSafeHeaders(header http.Header) {
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Frame-Options", "DENY")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	// With no-referrer, browsers would send "Origin: null" from the dashboard's own forms.
	header.Set("Referrer-Policy", "same-origin")
}

// knownHosts refuses a name that a stranger could have pointed at this host, which would make the
// stranger's page the same origin as the API. Nobody can repoint an IP address or localhost.
func knownHosts(more []string, next http.Handler) http.Handler {
	known := map[string]bool{"localhost": true}
	for _, host := range more {
		known[hostName(host)] = true
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := hostName(r.Host)
		if _, err := netip.ParseAddr(name); err != nil && !known[name] {
			refuse(w, http.StatusForbidden, fmt.Sprintf("this server does not answer to the name %.100q; if it should, start it with --host NAME", name))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// hostName drops the port, the case and a final dot.
func hostName(host string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: host}).Hostname(), "."))
}

// sameOrigin refuses a write that a browser sends on behalf of another site, or of another port.
func sameOrigin(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	protection.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusForbidden, "a page of another origin cannot write here; use the dashboard, or call the API from a server")
	}))
	return protection.Handler(next)
}
