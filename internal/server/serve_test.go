package server

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server/servertest"
)

const postHead = "POST /v1/batches HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + token + "\r\n"

// onAFakeClock serves in memory, where time passes only once every goroutine waits. So a test meets
// the real limits at once, and a busy machine cannot make it meet one too early.
func onAFakeClock(t *testing.T, handler http.Handler, test func(*testing.T, *site)) {
	synctest.Test(t, func(t *testing.T) { test(t, serveOn(t, make(pipes), handler)) })
}

// pipes is a listener in memory, and its own address.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Addr() net.Addr { return p }
func (pipes) Network() string  { return "pipe" }
func (pipes) String() string   { return "pipe" }

func (s *site) connect() (net.Conn, error) {
	if listener, ok := s.address.(pipes); ok {
		ours, theirs := net.Pipe()
		listener <- theirs
		return ours, nil
	}
	return net.Dial("tcp", s.address.String())
}

// dial sends raw text, and leaves the connection open.
func (s *site) dial(text string) net.Conn {
	conn, err := s.connect()
	testenv.Must(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	_, err = io.WriteString(conn, text)
	testenv.Must(s.t, err)
	return conn
}

func (s *site) read(conn net.Conn) reply {
	s.t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	testenv.Must(s.t, err)
	defer response.Body.Close()
	return replyOf(s.t, "a raw request", response)
}

func TestSlowRequestsAreToldWhy(t *testing.T) {
	t.Parallel()
	onAFakeClock(t, New(servertest.New(t, "").Client, Options{Token: token}), func(_ *testing.T, s *site) {
		for _, unfinished := range []string{"POST /v1/bat", postHead, postHead + "Content-Le", postHead + "Content-Length: 99\r\n\r\n{"} {
			s.read(s.dial(unfinished)).refuses(408, "in time")
		}
		s.read(s.dial(strings.Replace(postHead, "/v1/batches", "/new", 1) + "Content-Length: 99\r\n\r\ntask=")).is(408)
	})
}

func TestAConnectionServesManyRequests(t *testing.T) {
	t.Parallel()
	s := start(t, servertest.New(t, ""))
	conn := s.dial("")
	for range 3 {
		_, err := io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
		testenv.Must(t, err)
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
	var err error
	onAFakeClock(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for err == nil {
			_, err = w.Write(make([]byte, 1<<16))
		}
	}), func(_ *testing.T, s *site) {
		s.dial(postHead + "\r\n")
		time.Sleep(2 * writeLimit)
	})
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v, want a time-out", err)
	}
}

func TestAStreamOutlastsTheLimits(t *testing.T) {
	t.Parallel()
	onAFakeClock(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		select {
		case <-time.After(time.Hour):
			_, _ = io.WriteString(w, "still here")
		case <-r.Context().Done():
		}
	}), func(t *testing.T, s *site) {
		testenv.Same(t, s.read(s.dial(postHead+"\r\n")).body, "still here")
	})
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
	testenv.Must(t, s.stop())
	testenv.Same(t, s.read(conn).body, "stored")
}

func TestStoppingCutsOffWhatOutlastsTheGrace(t *testing.T) {
	t.Parallel()
	returned := false
	onAFakeClock(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
		returned = true
	}), func(t *testing.T, s *site) {
		s.dial(postHead + "\r\n")
		synctest.Wait()
		testenv.Must(t, s.stop())
		testenv.Same(t, returned, true)
	})
}

func TestServeReportsABrokenListener(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	testenv.Must(t, listener.Close())
	if err := Serve(t.Context(), listener, http.NotFoundHandler(), nil); !errors.Is(err, net.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
