package webhook

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
)

const (
	secret = "whsec_YSBtYWRlLXVwIGtleSBmb3IgdGhlIHRlc3Rz"
	word   = "open-sesame"
)

func receiverFor(t *testing.T, handler http.HandlerFunc) *Receiver {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return receiverAt(t, server.URL)
}

// receiverAt gives the address word as its password, path and query.
func receiverAt(t *testing.T, address string) *Receiver {
	r, err := NewReceiver(strings.Replace(address, "://", "://me:"+word+"@", 1)+"/"+word+"?key="+word, secret)
	testenv.Must(t, err)
	return r
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, address := range []string{
		"localhost:8080/hook", "ftp://localhost", "http://", "http://localhost:99999", "http://local host",
		"http://me:a/b@localhost", "http://me:/b@localhost", "http://me:12#b@localhost", // Passwords that are not escaped.
	} {
		if _, err := NewReceiver(address, secret); !errors.Is(err, errBadURL) || errors.Is(err, errBadSecret) {
			t.Errorf("the address %q: %v", address, err)
		}
	}
	for _, bad := range []string{"", "whsec_", "whsec_c2hvcnQ=", "whsec_not base64, though long enough", strings.TrimPrefix(secret, "whsec_")} {
		if _, err := NewReceiver("http://localhost", bad); !errors.Is(err, errBadSecret) || errors.Is(err, errBadURL) {
			t.Errorf("the secret %q: %v", bad, err)
		}
	}
	if r, err := NewReceiver("", secret); r != nil || err != nil {
		t.Errorf("with no address: %v, %v", r, err)
	}
}

func TestOnlyAWholeHeadWith2xxIsASuccess(t *testing.T) {
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		failure string
	}{
		"basic authentication": {func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password != word || r.URL.Query().Get("key") != word {
				w.WriteHeader(http.StatusUnauthorized)
			}
		}, ""},
		"an endless body": {func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 4096))
			}
		}, ""},
		"a refusal": {func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.URL.String(), http.StatusGone) }, "answered 410"},
		"a redirect": {func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/moved" {
				http.Redirect(w, r, "/moved", http.StatusTemporaryRedirect)
			}
		}, "redirects are not followed"},
		"huge headers": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Filler", strings.Repeat("x", 2*maxReplyHeaders))
		}, "no valid HTTP reply"},
		"an echo": {func(w http.ResponseWriter, r *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprintf(conn, "POST %s HTTP/1.1\r\n\r\n", r.URL)
		}, "no valid HTTP reply"},
	} {
		err := receiverFor(t, c.handler).post(t.Context(), "msg_1", []byte("{}"))
		if text := fmt.Sprint(err); (err == nil) != (c.failure == "") || !strings.Contains(text, c.failure) || strings.Contains(text, word) {
			t.Errorf("%s: got %v, want %q", name, err, c.failure)
		}
	}
}
