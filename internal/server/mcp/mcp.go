// Package mcp offers a Client to a model, as tools of the Model Context Protocol.
//
// Two things shape every answer. It must fit a model's context, so it is paged and clipped and says
// how to get the rest. And a model takes what it is handed for the result, so a draft that was not
// approved is never in the place of one.
package mcp

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/server/remote"
)

// Options are for [Serve].
type Options struct {
	// AllowChecks accepts tasks that have a check, and so lets the model run commands in the sandbox.
	AllowChecks bool
	Version     string
	// Log must not write to stdout, which carries the protocol.
	Log *slog.Logger
}

// Serve speaks MCP on stdin and stdout until stdin closes or ctx ends. In local mode it works on the
// batches that it was given; at the end, their calls in flight get the grace time to be stored.
func Serve(ctx context.Context, client *redraft.Client, options Options) error {
	return serve(ctx, client, options, &sdk.StdioTransport{})
}

// A session is one client's connection, and the work that it has started.
type session struct {
	client      *redraft.Client
	allowChecks bool
	log         *slog.Logger
	submissions remote.Semaphore

	// life ends with the session. The work on a batch runs under it, and so outlives the call that submitted it.
	life    context.Context
	batches sync.WaitGroup
}

func serve(ctx context.Context, client *redraft.Client, options Options, transport sdk.Transport) error {
	life, end := context.WithCancel(ctx)
	s := &session{client: client, allowChecks: options.AllowChecks, log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)), life: life}
	s.submissions = make(remote.Semaphore, remote.MaxSubmissions)
	defer s.batches.Wait()
	defer end()

	server := sdk.NewServer(
		&sdk.Implementation{Name: "redraft", Title: "Redraft", Version: cmp.Or(options.Version, "devel")},
		&sdk.ServerOptions{Instructions: instructions, Capabilities: &sdk.ServerCapabilities{}})
	server.AddReceivingMiddleware(s.endWithSession)
	s.addTools(server)
	if err := server.Run(ctx, transport); err != nil && ctx.Err() == nil {
		return fmt.Errorf("the MCP session broke off: %w", err)
	}
	return nil
}

// endWithSession cuts calls short when the session ends. The SDK would wait for them instead.
func (s *session) endWithSession(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.life, cancel)()
		return next(ctx, method, request)
	}
}
