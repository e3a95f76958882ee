package server

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/server/servertest"
)

const (
	short    = 300 * time.Millisecond
	postHead = "POST /v1/batches HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + token + "\r\n"
)

func impatient(t *testing.T, handler http.Handler) *site {
	return listenWith(t, func(ctx context.Context, l net.Listener) error {
		return serve(ctx, l, handler, nil, timeLimits{header: short, request: short, write: short, idle: time.Minute, stop: short})
	})
}

// dial sends raw text, and leaves the connection open.
func (s *site) dial(text string) net.Conn {
	conn, err := net.Dial("tcp", s.address.String())
	must(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	_, err = io.WriteString(conn, text)
	must(s.t, err)
	return conn
}

func (s *site) read(conn net.Conn) reply {
	s.t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(s.t, err)
	defer response.Body.Close()
	return replyOf(s.t, "a raw request", response)
}

func TestSlowRequestsAreToldWhy(t *testing.T) {
	t.Parallel()
	s := impatient(t, New(servertest.New(t, "").Client, Options{Token: token}))
	for _, unfinished := range []string{"POST /v1/bat", postHead, postHead + "Content-Le", postHead + "Content-Length: 99\r\n\r\n{"} {
		s.read(s.dial(unfinished)).refuses(408, "in time")
	}
	s.read(s.dial(strings.Replace(postHead, "/v1/batches", "/new", 1) + "Content-Length: 99\r\n\r\ntask=")).is(408)
}

func TestAConnectionServesManyRequests(t *testing.T) {
	t.Parallel()
	s := start(t, servertest.New(t, ""))
	conn := s.dial("")
	for range 3 {
		_, err := io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
		must(t, err)
		s.read(conn).is(200)
	}
}

func TestLargeRequestsAreToldWhy(t *testing.T) {
	t.Parallel()
	s := start(t, servertest.New(t, ""))
	// This client reads nothing until it has sent everything.
	s.read(s.dial(postHead+"Content-Length: 41943040\r\n\r\n"+strings.Repeat(" ", 40<<20))).refuses(413, "32 MiB")
	s.read(s.dial(postHead+"Content-Length: 41943040\r\nExpect: 100-continue\r\n\r\n")).refuses(413, "32 MiB")
	s.do("GET /v1/batches", "", "X-Padding", strings.Repeat("x", 2*maxHeaderBytes)).is(431)
}

func TestAClientThatDoesNotReadIsDropped(t *testing.T) {
	t.Parallel()
	failed := make(chan error, 1)
	s := impatient(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		var err error
		for err == nil {
			_, err = w.Write(make([]byte, 1<<16))
		}
		failed <- err
	}))
	s.dial(postHead + "\r\n")
	if err := <-failed; !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v, want a time-out", err)
	}
}

func TestAStreamOutlastsTheLimits(t *testing.T) {
	t.Parallel()
	s := impatient(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		select {
		case <-time.After(3 * short):
			_, _ = io.WriteString(w, "still here")
		case <-r.Context().Done():
		}
	}))
	same(t, s.do("GET /", "").body, "still here")
}

func TestStoppingLetsARequestFinish(t *testing.T) {
	t.Parallel()
	entered := make(chan struct{})
	s := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(entered)
		if <-stopping(r.Context()); r.Context().Err() == nil {
			_, _ = io.WriteString(w, "stored")
		}
	}))
	conn := s.dial(postHead + "\r\n")
	<-entered
	must(t, s.stop())
	same(t, s.read(conn).body, "stored")
}

func TestStoppingCutsOffWhatOutlastsTheGrace(t *testing.T) {
	t.Parallel()
	entered, returned := make(chan struct{}), false
	s := impatient(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		close(entered)
		<-r.Context().Done()
		returned = true
	}))
	s.dial(postHead + "\r\n")
	<-entered
	must(t, s.stop())
	same(t, returned, true)
}

func TestServeReportsABrokenListener(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	if err := Serve(t.Context(), listener, http.NotFoundHandler(), nil); !errors.Is(err, net.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
