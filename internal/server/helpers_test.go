package server

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/tasks"
)

// The token has characters that a link must escape and a cookie cannot hold.
const token = `t0ken+with;"odd"&signs`

// A site is a running server.
type site struct {
	t       *testing.T
	address net.Addr
	// stop returns what Serve did.
	stop func() error
}

func start(t *testing.T, rig *servertest.Rig) *site {
	return listen(t, New(rig.Client, Options{Token: token}))
}

func listen(t *testing.T, handler http.Handler) *site {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	return serveOn(t, listener, handler)
}

func serveOn(t *testing.T, listener net.Listener, handler http.Handler) *site {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- Serve(ctx, listener, handler, nil) }()
	s := &site{t, listener.Addr(), sync.OnceValue(func() error { cancel(); return <-done })}
	t.Cleanup(func() { testenv.Must(t, s.stop()) })
	return s
}

// open sends a request with the token. Headers are pairs; an empty value removes one.
func (s *site) open(route, body string, headers ...string) *http.Response {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, "http://"+s.address.String()+path, strings.NewReader(body))
	testenv.Must(s.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i+1] == "" {
			request.Header.Del(headers[i])
		}
	}
	request.Host = request.Header.Get("Host")
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	testenv.Must(s.t, err)
	return response
}

type reply struct {
	t      *testing.T
	route  string
	status int
	header http.Header
	body   string
}

func (s *site) do(route, body string, headers ...string) reply {
	s.t.Helper()
	response := s.open(route, body, headers...)
	defer response.Body.Close()
	return replyOf(s.t, route, response)
}

func replyOf(t *testing.T, route string, response *http.Response) reply {
	t.Helper()
	body, err := io.ReadAll(response.Body)
	testenv.Must(t, err)
	return reply{t, route, response.StatusCode, response.Header, string(body)}
}

func (r reply) is(status int) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s: got %d %.300s, want %d", r.route, r.status, r.body, status)
	}
	return r
}

// refuses checks the one shape of errors, and that the message has a hint.
func (r reply) refuses(status int, hint string) {
	r.t.Helper()
	got := decode[failure](r.is(status)).Error
	if got.Code == "" || got.Code != errorCodes[status] || !strings.Contains(got.Message, hint) {
		r.t.Errorf("%s: got %+v, want a message with %q", r.route, got, hint)
	}
	testenv.Same(r.t, r.header.Get("Content-Type"), "application/json")
	testenv.Same(r.t, r.header.Get("Content-Security-Policy"), contentPolicy)
}

func decode[T any](r reply) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.body), &value); err != nil {
		r.t.Fatalf("%s: %v in %.300q", r.route, err, r.body)
	}
	return value
}

func (s *site) submit(file string) string {
	s.t.Helper()
	return decode[tasks.Batch](s.do("POST /v1/batches", file).is(201)).ID
}

func (s *site) await(id string, state tasks.BatchState) (batch tasks.Batch) {
	s.t.Helper()
	testenv.Eventually(s.t, "the batch is "+string(state), func() bool {
		batch = decode[tasks.Batch](s.do("GET /v1/batches/"+id, "").is(200))
		return batch.State == state
	})
	return batch
}
