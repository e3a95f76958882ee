//go:build unix

package server

import (
	"encoding/json"
	"os"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/tasks"
)

func TestMCPGivesUpItsLeasesWhenClaudeCodeStopsIt(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	hold := r.Hold(anyCall)
	p := startPiped(t, r.With("CLAUDECODE=1"), "mcp")
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: p.stdout, Writer: p.stdin}, nil)
	testenv.Must(t, err)
	defer session.Close()
	_, err = session.CallTool(t.Context(), &sdk.CallToolParams{Name: "enqueue", Arguments: json.RawMessage(`{"tasks": [{"task": "#1"}]}`)})
	testenv.Must(t, err)
	hold.Await(1)
	testenv.Must(t, p.Process.Signal(os.Interrupt))
	hold.Await(0)
	_ = p.Process.Signal(syscall.SIGTERM) // It may have exited already.
	testenv.Must(t, p.Wait())
	testenv.Same(t, r.Job("last.1").State, tasks.Queued)
}
