package openai

import (
	"context"
	"net/http/httptrace"
	"strings"
	"sync"
	"time"
)

const (
	// shortestKeepAlive is less than any server leaves an idle connection open.
	shortestKeepAlive = time.Second
	// longestRoundTrip is how long it can take to learn that the server had closed a connection.
	longestRoundTrip = time.Second
)

// progress follows one request, to tell whether the server had it when the connection broke.
type progress struct {
	mu sync.Mutex
	// idle is how long the connection had been unused.
	idle time.Duration
	// written stays zero until the whole request is sent.
	written time.Time
}

func (p *progress) trace(ctx context.Context) context.Context {
	locked := func(change func()) {
		p.mu.Lock()
		defer p.mu.Unlock()
		change()
	}
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { locked(func() { p.written = time.Time{} }) }, // A redirect starts afresh.
		GotConn: func(conn httptrace.GotConnInfo) { locked(func() { p.idle = conn.IdleTime }) },
		WroteRequest: func(wrote httptrace.WroteRequestInfo) {
			if wrote.Err == nil {
				locked(func() { p.written = time.Now() })
			}
		},
	})
}

// delivered reports whether the server probably had the request that ended in err. A connection
// that breaks at once after a long rest was closed before the request came.
func (p *progress) delivered(err error) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	stale := p.idle >= shortestKeepAlive && time.Since(p.written) < longestRoundTrip ||
		strings.Contains(err.Error(), "server closed idle connection") // net/http does not export this error.
	return !p.written.IsZero() && !stale
}
