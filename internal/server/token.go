package server

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"
)

// NewToken returns a random token of at least 128 bits.
func NewToken() string { return rand.Text() }

// An auth checks the token. It keeps only its digest, which is also the value of the cookie. So comparisons do not
// reveal the token's length, and a token may hold characters that a cookie cannot.
type auth struct{ digest string }

func newAuth(token string) auth {
	if token == "" {
		return auth{}
	}
	return auth{digestOf(token)}
}

func digestOf(token string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("redraft sign-in"))
	return hex.EncodeToString(mac.Sum(nil))
}

// accepts compares in constant time.
func (a auth) accepts(digest string) bool {
	return a.digest != "" && hmac.Equal([]byte(digest), []byte(a.digest))
}

// admit takes the token or the cookie. A wrong token is refused even beside a good cookie.
func (a auth) admit(next http.Handler) http.Handler {
	byBearer := a.admitBearer(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, given := bearer(r); {
		case given:
			byBearer.ServeHTTP(w, r)
		case a.hasCookie(r):
			next.ServeHTTP(w, r)
		case strings.Contains(r.Header.Get("Accept"), "text/html") && !strings.HasPrefix(r.URL.Path, "/v1/"):
			askForToken(w, signInForm{Next: returnPath(r)})
		default:
			unauthorized(w)
		}
	})
}

func (a auth) admitBearer(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token, _ := bearer(r); !a.accepts(digestOf(token)) {
			unauthorized(w)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func bearer(r *http.Request) (token string, given bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return "", false
	}
	return strings.TrimSpace(token), true
}

func (a auth) hasCookie(r *http.Request) bool {
	cookie, err := r.Cookie(cookieName(r))
	return err == nil && a.accepts(cookie.Value)
}

// cookieName includes the port, because browsers do not keep the cookies of two ports apart and two
// servers would sign each other out.
func cookieName(r *http.Request) string {
	return strings.TrimSuffix("redraft_"+(&url.URL{Host: r.Host}).Port(), "_")
}

func unauthorized(w http.ResponseWriter) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	refuse(w, http.StatusUnauthorized,
		`the token is missing or wrong; send "Authorization: Bearer TOKEN", with REDRAFT_HTTP_TOKEN or the token that the server printed`)
}
