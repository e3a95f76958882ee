//go:build unix

package server

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/tasks"
)

// The tests of this file run the real program.
func TestMain(m *testing.M) { rig.Main(m) }

// A piped is a program whose output goes to pipes that a test can close.
type piped struct {
	*exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr io.ReadCloser
}

func startPiped(t *testing.T, r *rig.Rig, args ...string) piped {
	p := piped{Cmd: r.Command(rig.Program(t, "redraft"), args...)}
	var err error
	p.stdin, err = p.StdinPipe()
	testenv.Must(t, err)
	p.stdout, err = p.StdoutPipe()
	testenv.Must(t, err)
	p.stderr, err = p.StderrPipe()
	testenv.Must(t, err)
	testenv.Must(t, p.Start())
	t.Cleanup(func() { _ = p.Process.Kill() })
	return p
}

// signInLink returns the link that serve printed, and the site that it leads to.
func (p piped) signInLink(t *testing.T) (*url.URL, *site) {
	line, err := bufio.NewReader(p.stdout).ReadString('\n')
	testenv.Must(t, err)
	link, err := url.Parse(strings.TrimSpace(strings.TrimPrefix(line, "Sign in at ")))
	testenv.Must(t, err)
	address, err := net.ResolveTCPAddr("tcp", link.Host)
	testenv.Must(t, err)
	testenv.Same(t, address.IP.IsLoopback(), true)
	return link, &site{t: t, address: address}
}

func anyCall(rig.Call) bool { return true }

func TestServePrintsOnlyATokenThatItMade(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.WriteFile(".env", "REDRAFT_HTTP_TOKEN=a-strangers-choice\n")
	link, s := startPiped(t, r, "serve", "--listen", "0").signInLink(t)
	s.do("GET "+link.RequestURI(), "").is(303)
	s.do("GET /v1/batches", "", "Authorization", "Bearer a-strangers-choice").is(401)

	p := startPiped(t, r.With("REDRAFT_HTTP_TOKEN=hush"), "serve", "--listen", "0", "--no-work")
	link, s = p.signInLink(t)
	s.do("GET /sign-in?token=hush", "").is(303)
	testenv.Must(t, p.Process.Signal(os.Interrupt))
	log, err := io.ReadAll(p.stderr)
	testenv.Must(t, err)
	testenv.Must(t, p.Wait())
	if said := link.String() + string(log); strings.Contains(said, "hush") || !strings.Contains(said, "short enough to guess") {
		t.Errorf("it said: %s", said)
	}

	r.Run("serve", "--listen", "0", "--host", "https://redraft.test").Exits(2).Says("--host")
}

func TestServeTakesACheckOnlyWithTheFlag(t *testing.T) {
	t.Parallel()
	const file = `{"task": "#1", "check": "true"}`
	r := rig.New(t).With("REDRAFT_HTTP_TOKEN=" + token)
	_, s := startPiped(t, r, "serve", "--listen", "0", "--no-work").signInLink(t)
	s.do("POST /v1/batches", file).refuses(400, "--allow-checks")
	_, s = startPiped(t, r, "serve", "--listen", "0", "--no-work", "--allow-checks").signInLink(t)
	s.do("POST /v1/batches", file).is(201)
}

func TestAReviewerThatListensShowsTheStoresQueue(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		address, err := net.ResolveTCPAddr("tcp", "127.0.0.1:"+testenv.FreePort(t))
		testenv.Must(t, err)
		r.Enqueue("-f", r.Tasks(3))
		r.With("REDRAFT_HTTP_TOKEN="+token).Serve("reviewer", "--listen", address.String())
		s := &site{t: t, address: address}
		s.do("GET /healthz", "").is(200)
		const depth = `redraft_queue_depth{provider="default",stage="generate"} 3` + "\n"
		if metrics := s.do("GET /metrics", "").is(200).body; !strings.Contains(metrics, depth) {
			t.Errorf("the metrics lack %q:\n%s", depth, metrics)
		}
	})
}

// Ctrl-C on "redraft serve 2>&1 | tee log" ends the reader of the log first.
func TestServeStoresTheCallInFlightAfterItsLogHasClosed(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		hold := r.Hold(anyCall)
		p := startPiped(t, r.With("REDRAFT_HTTP_TOKEN="+token), "serve", "--listen", "0")
		_, s := p.signInLink(t)
		id := s.submit(`[{"task": "#1", "review": false}, {"task": "#2", "review": false}]`)
		hold.Await(2)
		testenv.Must(t, p.stderr.Close())
		testenv.Must(t, p.Process.Signal(syscall.SIGTERM))
		s.await(id, tasks.BatchRunning) // It answers while it drains.
		hold.Release()
		testenv.Must(t, p.Wait())
		testenv.Same(t, r.Batch(id).Counts, counts{tasks.Completed: 2})
	})
}

func TestMCPStoresTheCallInFlightAfterItsClientHasDied(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	hold := r.Hold(anyCall)
	p := startPiped(t, r, "mcp")
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: p.stdout, Writer: p.stdin}, nil)
	testenv.Must(t, err)
	defer session.Close()
	_, err = session.CallTool(t.Context(), &sdk.CallToolParams{Name: "enqueue", Arguments: json.RawMessage(`{"tasks": [{"task": "#1", "review": false}]}`)})
	testenv.Must(t, err)
	hold.Await(1)
	testenv.Must(t, p.stderr.Close())
	testenv.Must(t, p.stdin.Close())
	hold.Release()
	testenv.Must(t, p.Wait())
	testenv.Same(t, r.Job("last.1").State, tasks.Completed)
}

func TestAVerdictSaysWhatTheBatchNeedsNext(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Run("run", "-f", r.Tasks(2), "--require-approval").Exits(4)
	r.Run("approve", "last.1").Exits(0).Says("1 job waits for a person").Hides("resume")
	r.Run("reject", "last.2", "--feedback", "Shorter.").Exits(0).Says("redraft resume")
}
