package cli

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/server"
)

const allowChecksHelp = "accept tasks that have a check, which lets callers run commands in the sandbox"

// minTokenLength is the length below which a token gets a warning, since nothing limits how fast tokens can be tried.
const minTokenLength = 16

// A port is an open listener, and the token that guards it.
type port struct {
	net.Listener
	token string
	// generated is set for a token that the user did not choose, and must be told.
	generated bool
}

// listen opens a port. An address with no host means loopback, so that nothing is exposed by accident.
func listen(address string) (port, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, number, err := net.SplitHostPort(address)
	if err == nil {
		_, err = net.LookupPort("tcp", number)
	}
	if err != nil {
		return port{}, fault.Invalidf("--listen: %w; write it as 127.0.0.1:8484", err)
	}
	if host == "" {
		address = net.JoinHostPort("127.0.0.1", number)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return port{}, fmt.Errorf("%w; --listen chooses another address", err)
	}
	// The token is never taken from .env, which may be a stranger's.
	p := port{Listener: listener, token: strings.TrimSpace(os.Getenv("REDRAFT_HTTP_TOKEN"))}
	if p.generated = p.token == ""; p.generated {
		p.token = server.NewToken()
	}
	return p, nil
}

// serveBeside answers HTTP for as long as work runs, so that a process which is draining can still
// be watched. If either fails, both stop.
func (a *app) serveBeside(ctx context.Context, p port, handler http.Handler, work func(context.Context) error) error {
	if len(p.token) < minTokenLength {
		a.serviceLog().Warn("REDRAFT_HTTP_TOKEN is short enough to guess; make one with: openssl rand -hex 16")
	}
	group, ctx := errgroup.WithContext(ctx)
	answering, stop := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error { return server.Serve(answering, p, handler, a.serviceLog()) })
	group.Go(func() error {
		defer stop()
		return work(ctx)
	})
	return group.Wait()
}
