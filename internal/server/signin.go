package server

import (
	_ "embed"
	"html/template"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

const (
	signInPath     = "/sign-in"
	maxSignInBytes = 64 << 10
)

// SignInLink returns the address that signs a browser in. For a server on every interface it names
// loopback, since 0.0.0.0 is no place to go.
func SignInLink(address net.Addr, token string) string {
	host := address.String()
	if bound, err := netip.ParseAddrPort(host); err == nil && bound.Addr().IsUnspecified() {
		host = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), bound.Port()).String()
	}
	link := url.URL{Scheme: "http", Host: host, Path: signInPath, RawQuery: url.Values{"token": {token}}.Encode()}
	return link.String()
}

// signIn takes the token from the link or the form. It redirects, so that the token leaves the address bar.
func (a auth) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxSignInBytes)
	token, next := strings.TrimSpace(r.FormValue("token")), localPath(r.FormValue("next"))
	if !a.accepts(digestOf(token)) && !a.accepts(digestOf(tokenInLink(token))) {
		askForToken(w, signInForm{Next: next, Wrong: token != ""})
		return
	}
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: a.digest, Path: "/", HttpOnly: true,
		// Strict would hold the cookie back after a click on another site, and on this redirect too.
		// Lax sends it from there only to open a page, and no GET changes anything.
		SameSite: http.SameSiteLaxMode,
		Secure:   r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
	http.Redirect(w, r, next, http.StatusSeeOther)
}

var linkToken = regexp.MustCompile(`[?&]token=([\w.~%+-]+)`)

// tokenInLink finds the token in a pasted sign-in link, whatever was copied along with it. It is empty if there is none.
func tokenInLink(pasted string) string {
	match := linkToken.FindStringSubmatch(pasted)
	if match == nil {
		return ""
	}
	token, _ := url.QueryUnescape(match[1]) // A malformed one is empty.
	return token
}

// returnPath is where a browser should land once it has signed in.
func returnPath(r *http.Request) string {
	if r.Method != http.MethodGet {
		return "/"
	}
	return r.URL.RequestURI()
}

// localPath returns target if it stays on this server. Browsers read a backslash as a slash.
func localPath(target string) string {
	if _, err := url.Parse(target); err != nil || !strings.HasPrefix(target, "/") ||
		strings.HasPrefix(target, "//") || strings.Contains(target, `\`) {
		return "/"
	}
	return target
}

//go:embed signin.html
var signInHTML string

var signInPage = template.Must(template.New("sign-in").Parse(signInHTML))

type signInForm struct {
	Next  string
	Wrong bool
}

func askForToken(w http.ResponseWriter, form signInForm) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("WWW-Authenticate", "Bearer")
	w.WriteHeader(http.StatusUnauthorized)
	_ = signInPage.Execute(w, form) // It fails only if the browser has left.
}
