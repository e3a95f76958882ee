package mcp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/tasks"
)

// TestMain lets the test program stand in for "redraft mcp".
func TestMain(m *testing.M) {
	models := os.Getenv("SCRIPTED_MODELS")
	if models == "" {
		os.Exit(m.Run())
	}
	client, err := redraft.Open(context.Background(), servertest.Config(models, os.Getenv("DATA_DIR")))
	if err == nil {
		err = errors.Join(Serve(context.Background(), client, Options{}), client.Close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func TestClosingStdinStoresTheCallInFlight(t *testing.T) {
	t.Parallel()
	rig := servertest.New(t, "")
	program := exec.CommandContext(t.Context(), os.Args[0])
	program.Env = []string{"HOME=" + t.TempDir(), "SCRIPTED_MODELS=" + rig.Config.BaseURL, "DATA_DIR=" + rig.Config.DataDir}
	program.Stderr = os.Stderr
	stdin, err := program.StdinPipe()
	testenv.Must(t, err)
	stdout, err := program.StdoutPipe()
	testenv.Must(t, err)
	testenv.Must(t, program.Start())
	c := dial(t, &sdk.IOTransport{Reader: stdout, Writer: stdin})

	// The session leaves alone a batch that is not its own.
	_, err = rig.Client.Enqueue(t.Context(), tasks.Submission{Tasks: []tasks.Spec{{Task: "[case-other]"}}})
	testenv.Must(t, err)
	const file = `{"key": "k", "tasks": [{"task": "[slow]"}]}`
	id := call[batchView](c, "enqueue", file).ID
	<-rig.Slow
	testenv.Must(t, stdin.Close())
	rig.Release()
	testenv.Must(t, program.Wait())

	// A later session goes on with it, and does not pay for the draft again.
	next := connect(t, rig, Options{})
	testenv.Same(t, call[batchView](next, "enqueue", file).ID, id)
	testenv.Same(t, next.await(id).Counts, counts{tasks.Approved: 1})
	testenv.Same(t, len(rig.Prompts("slow")), 1)
	testenv.Same(t, len(rig.Prompts("case-other")), 0)
}

// runSlowly starts a run, and returns when the worker has been called.
func runSlowly(ctx context.Context, rig *servertest.Rig, c *caller) (ended chan struct{}) {
	ended = make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = c.CallTool(ctx, request("run", `{"task": "[slow]", "review": false}`))
	}()
	<-rig.Slow
	return ended
}

func TestAWithdrawnRunCancelsItsJob(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, rig *servertest.Rig, c *caller) {
		ctx, withdraw := context.WithCancel(t.Context())
		runSlowly(ctx, rig, c)
		withdraw()
		testenv.Eventually(t, "the job is cancelled", func() bool {
			for batch := range rig.Client.List(t.Context(), redraft.ListOptions{}) {
				return batch.Counts[tasks.Cancelled] == 1
			}
			return false
		})
	})
}

func TestTheEndOfASessionDoesNotCancelARun(t *testing.T) {
	t.Parallel()
	rig := servertest.New(t, "")
	c := connect(t, rig, Options{})
	ended := runSlowly(t.Context(), rig, c)
	stopped := make(chan error, 1)
	go func() { stopped <- c.stop() }()
	<-ended
	rig.Release()
	testenv.Must(t, <-stopped)
	job, err := rig.Client.Job(t.Context(), "last.1")
	testenv.Must(t, err)
	testenv.Same(t, job.State, tasks.Completed)
}
