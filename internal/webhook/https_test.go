package webhook

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/redraft/redraft/internal/dev/testenv"
)

// httpsServer also offers HTTP/2, as most receivers do.
func httpsServer(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2, server.TLS = true, &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

// trusting returns a receiver that takes the server's certificate, and is otherwise as in production.
func trusting(t *testing.T, server *httptest.Server) *Receiver {
	r := receiverAt(t, server.URL)
	r.transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
	r.transport.ForceAttemptHTTP2 = true // As without a TLSClientConfig.
	r.transport.TLSClientConfig.RootCAs.AddCert(server.Certificate())
	return r
}

func TestHTTPSNeedsATrustedCertificate(t *testing.T) {
	verifier, err := standardwebhooks.NewWebhook(secret)
	testenv.Must(t, err)
	var verified atomic.Int32
	server := httpsServer(t, func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); verifier.Verify(body, r.Header) == nil {
			verified.Add(1)
		}
	})
	refusal := fmt.Sprint(receiverAt(t, server.URL).post(t.Context(), "msg_1", []byte("{}")))
	if !strings.Contains(refusal, "certificate") || strings.Contains(refusal, word) {
		t.Errorf("with an unknown certificate: %s", refusal)
	}
	testenv.Must(t, trusting(t, server).post(t.Context(), "msg_1", []byte("{}")))
	testenv.Same(t, verified.Load(), 1)
}

func TestATryDoesNotFollowOneThatHangsDownItsConnection(t *testing.T) {
	from := make(chan string)
	r := trusting(t, httpsServer(t, func(_ http.ResponseWriter, r *http.Request) {
		from <- r.RemoteAddr
		<-t.Context().Done()
	}))
	try := func() string {
		go func() { _ = r.post(t.Context(), "msg_1", []byte("{}")) }()
		return <-from
	}
	if first, second := try(), try(); first == second {
		t.Errorf("both came from %s", first)
	}
}

func TestAHandshakeThatHangsEndsWithItsTry(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	defer listener.Close()
	ctx, giveUp := context.WithCancel(t.Context())
	var closed atomic.Bool
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			giveUp()
			_, _ = io.Copy(io.Discard, conn)
			closed.Store(true)
		}
	}()
	if receiverAt(t, "https://"+listener.Addr().String()).post(ctx, "msg_1", []byte("{}")) == nil {
		t.Error("no answer passed for a success")
	}
	testenv.Eventually(t, "the connection is closed", closed.Load)
}
