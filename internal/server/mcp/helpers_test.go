package mcp

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/tasks"
)

type counts = map[tasks.State]int

// A caller is the SDK's client, connected to a session.
type caller struct {
	t *testing.T
	*sdk.ClientSession
	progress chan *sdk.ProgressNotificationParams
	// stop ends the server's context, and returns what Serve did.
	stop func() error
}

// onBoth runs a test in local mode, where the session must do the work itself, and beside a worker on Redis.
func onBoth(t *testing.T, test func(*testing.T, *servertest.Rig, *caller)) {
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		if rig.Config.RedisURL != "" {
			rig.Work(t)
		}
		test(t, rig, connect(t, rig, Options{}))
	})
}

func connect(t *testing.T, rig *servertest.Rig, options Options) *caller {
	ours, theirs := sdk.NewInMemoryTransports()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- serve(ctx, rig.Client, options, theirs) }()
	c := dial(t, ours)
	c.stop = sync.OnceValue(func() error { cancel(); return <-done })
	t.Cleanup(func() { testenv.Must(t, c.stop()) })
	return c
}

func dial(t *testing.T, transport sdk.Transport) *caller {
	c := &caller{t: t, progress: make(chan *sdk.ProgressNotificationParams, 1000)}
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { c.progress <- r.Params },
	})
	var err error
	c.ClientSession, err = client.Connect(context.Background(), transport, nil)
	testenv.Must(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func request(tool, arguments string) *sdk.CallToolParams {
	return &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}
}

// text calls a tool, and returns what a model would read.
func (c *caller) text(tool, arguments string, wantError bool) string {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), request(tool, arguments))
	testenv.Must(c.t, err)
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != wantError {
		c.t.Fatalf("%s %s: isError is %t: %.300s", tool, arguments, result.IsError, text)
	}
	return text
}

func call[T any](c *caller, tool, arguments string) (view T) {
	c.t.Helper()
	testenv.Must(c.t, json.Unmarshal([]byte(c.text(tool, arguments, false)), &view))
	return view
}

func (c *caller) await(id string) batchView {
	c.t.Helper()
	return call[batchView](c, "status", `{"id": "`+id+`", "wait_seconds": 60}`)
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.500s", part, text)
		}
	}
}
