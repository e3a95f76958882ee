package server

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
)

const maxHeaderBytes = 64 << 10

// These keep a slow or silent client from holding a connection for ever.
const (
	headerLimit  = 10 * time.Second // To send the headers.
	requestLimit = 30 * time.Second // To send the headers and the body.
	writeLimit   = 30 * time.Second // To take each piece of an answer.
	idleLimit    = 2 * time.Minute  // Between requests.
	stopLimit    = 10 * time.Second // For requests in flight to finish when the server stops.
)

// Serve answers on listener until ctx ends. It then ends the event streams, gives other requests ten
// seconds, and returns nil once no handler is running.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// Requests outlive ctx, so that a submission in flight is stored and answered.
	requests, abort := context.WithCancel(context.WithValue(context.WithoutCancel(ctx), stoppingKey{}, ctx.Done()))
	defer abort()

	var open sync.WaitGroup
	server := &http.Server{
		Handler:           handler,
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerLimit,
		ReadTimeout:       requestLimit,
		IdleTimeout:       idleLimit,
		ErrorLog:          slog.NewLogLogger(cmp.Or(log, slog.New(slog.DiscardHandler)).Handler(), slog.LevelWarn),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ConnState: func(conn net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				open.Add(1)
			case http.StateClosed, http.StateHijacked:
				open.Done()
			default:
				conn.(*timedConn).onState(state)
			}
		},
	}
	var failure error
	var accepting sync.WaitGroup
	accepting.Go(func() {
		if err := server.Serve(timedListener{listener}); ctx.Err() == nil {
			failure = err
			stop()
		}
	})
	<-ctx.Done()

	grace, cancel := context.WithTimeout(requests, stopLimit)
	defer cancel()
	if server.Shutdown(grace) != nil {
		abort()
		_ = server.Close()
	}
	accepting.Wait()
	open.Wait()
	return failure
}

type stoppingKey struct{}

// stopping returns a channel that closes when the server begins to stop. Outside [Serve] it never does.
func stopping(ctx context.Context) <-chan struct{} {
	done, _ := ctx.Value(stoppingKey{}).(<-chan struct{})
	return done
}
