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

// A lock knows the token by its pass: a digest, which is also the value of the cookie. So comparisons
// do not reveal the token's length, and a token may hold characters that a cookie cannot.
type lock struct{ pass string }

func newLock(token string) lock {
	if token == "" {
		return lock{}
	}
	return lock{passOf(token)}
}

func passOf(token string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("redraft sign-in"))
	return hex.EncodeToString(mac.Sum(nil))
}

// opens compares in constant time.
func (l lock) opens(pass string) bool {
	return l.pass != "" && hmac.Equal([]byte(pass), []byte(l.pass))
}

// admit takes the token or the cookie. A wrong token is refused even beside a good cookie.
func (l lock) admit(next http.Handler) http.Handler {
	byBearer := l.admitBearer(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, given := bearer(r); {
		case given:
			byBearer.ServeHTTP(w, r)
		case l.hasCookie(r):
			next.ServeHTTP(w, r)
		case strings.Contains(r.Header.Get("Accept"), "text/html") && !strings.HasPrefix(r.URL.Path, "/v1/"):
			askForToken(w, signInForm{Next: returnPath(r)})
		default:
			unauthorized(w)
		}
	})
}

func (l lock) admitBearer(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token, _ := bearer(r); !l.opens(passOf(token)) {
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

func (l lock) hasCookie(r *http.Request) bool {
	cookie, err := r.Cookie(cookieName(r))
	return err == nil && l.opens(cookie.Value)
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
