//go:build linux

package deploy_test

import (
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/settings"
	"github.com/redraft/redraft/tasks"
)

// A stack is the Compose services as processes. Each has its exact command and settings, except that
// its addresses are on loopback and its claude is the stand-in.
type stack struct {
	// Rig is the user's shell on the host.
	*rig.Rig
	t         *testing.T
	services  map[string]service
	dashboard string
	addresses *strings.Replacer
}

// newStack starts Redis. In the lines of .env, MODELS stands for the scripted models' URL.
func newStack(t *testing.T, dotenv ...string) *stack {
	redis := compose(t, nil)["redis"]
	r := rig.OnRedis(t, redis.Command[1:]...)
	for i, line := range dotenv {
		dotenv[i] = strings.Replace(line, "=MODELS", "="+r.URL, 1)
	}
	s := &stack{Rig: r, t: t, services: compose(t, dotenv), dashboard: "127.0.0.1:" + testenv.FreePort(t)}
	_, redisPort, _ := strings.Cut(r.Redis.Address, ":")
	s.addresses = strings.NewReplacer("redis:6379", r.Redis.Address, "redis-cli", "redis-cli -p "+redisPort,
		"0.0.0.0:8484", s.dashboard, "127.0.0.1:8484", s.dashboard)
	s.awaitHealth("redis")
	return s
}

func (s *stack) onLoopback(texts []string) []string {
	moved := make([]string, len(texts))
	for i, text := range texts {
		moved[i] = s.addresses.Replace(text)
	}
	return moved
}

func (s *stack) up(name string) *rig.Process {
	container := s.With(settings.Names()...).With(s.onLoopback(s.services[name].settings())...)
	return container.With("REDRAFT_CLAUDE_BIN=" + rig.Program(s.t, "claude")).Start(s.onLoopback(s.services[name].Command)...)
}

func (s *stack) awaitHealth(name string) {
	test := s.onLoopback(s.services[name].Healthcheck.Test)
	testenv.Need(s.t, strings.Fields(test[1])[0])
	argv := test[1:]
	if test[0] == "CMD-SHELL" {
		argv = []string{"sh", "-c", test[1]}
	}
	testenv.Eventually(s.t, name+" is healthy", func() bool { return s.Command(argv[0], argv[1:]...).Run() == nil })
}

// get asks the dashboard as a client on the host would, through the published port.
func (s *stack) get(path, token string) int {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, "http://"+s.dashboard+path, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	request.Host = "localhost:8484"
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	response.Body.Close()
	return response.StatusCode
}

func TestServicesWorkWithAClaudeTokenAlone(t *testing.T) {
	t.Parallel()
	s := newStack(t, "CLAUDE_CODE_OAUTH_TOKEN=made-up", "ANTHROPIC_BASE_URL=MODELS")
	dashboard := s.up("dashboard")
	processes := []*rig.Process{s.up("worker"), s.up("worker"), s.up("reviewer")}
	for _, p := range processes {
		p.AwaitStderr("serving")
	}
	id := s.Enqueue("-f", s.Tasks(4))
	if batch := s.Finish(id, 0); batch.Counts[tasks.Approved] != 4 {
		t.Errorf("the counts are %v, want 4 approved", batch.Counts)
	}
	if drafts := len(s.Drafts()); drafts != 4 {
		t.Errorf("there were %d drafts, want 4", drafts)
	}
	for _, call := range s.Drafts() {
		if !call.Claude || call.Model != "haiku" {
			t.Errorf("%s drafted, want claude:haiku", call.Model)
		}
	}

	s.awaitHealth("dashboard")
	testenv.Eventually(t, "the dashboard prints its token", func() bool { return strings.Contains(dashboard.Stdout(), "\n") })
	_, token, _ := strings.Cut(strings.TrimSpace(dashboard.Stdout()), "token=")
	if right, wrong := s.get("/v1/batches/"+id, token), s.get("/v1/batches/"+id, ""); right != 200 || wrong != 401 {
		t.Errorf("the API answers %d with the token from its log and %d without, want 200 and 401", right, wrong)
	}
	for _, p := range append(processes, dashboard) {
		p.Signal(syscall.SIGTERM)
		p.Wait().Exits(0).Hides("made-up", "AOF", "evict")
	}
}

func TestServicesWorkWithAnotherProvider(t *testing.T) {
	t.Parallel()
	s := newStack(t, "REDRAFT_BASE_URL=MODELS", "REDRAFT_API_KEY="+rig.Key, "WORKER_MODEL=small", "REVIEWER_MODEL=strong",
		"REDRAFT_NAMESPACE=team", "REDRAFT_HTTP_TOKEN=a-made-up-token-for-the-api", "REDRAFT_SANDBOX=none")
	for _, name := range []string{"worker", "reviewer", "dashboard"} {
		s.up(name)
	}
	host := s.With("REDRAFT_NAMESPACE=team")
	id := host.Enqueue("Write #1", "--check", "grep -q draft output.txt")
	host.Finish(id, 0)
	if drafts, reviews := len(s.Drafts()), len(s.Reviews()); drafts != 1 || reviews != 1 {
		t.Errorf("there were %d drafts and %d reviews, want one of each", drafts, reviews)
	}
	for _, call := range append(s.Drafts(), s.Reviews()...) {
		if key := call.Header.Get("Authorization"); call.Claude || key != "Bearer "+rig.Key {
			t.Errorf("the call to %s had the key %q", call.Model, key)
		}
	}
	s.awaitHealth("dashboard")
	if status := s.get("/v1/batches/"+id, "a-made-up-token-for-the-api"); status != 200 {
		t.Errorf("the API answers %d, want 200", status)
	}
}

// In a container, bubblewrap is there and fails.
func TestServicesNeverRunACheckWithoutASandbox(t *testing.T) {
	t.Parallel()
	s := newStack(t, "REDRAFT_BASE_URL=MODELS", "WORKER_MODEL=small", "REVIEWER_MODEL=strong")
	bwrap := s.Path(s.WriteFile("bin/bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n"))
	if err := os.Chmod(bwrap, 0o700); err != nil {
		t.Fatal(err)
	}
	s.Rig = s.With("PATH=" + s.Path("bin"))
	s.up("worker")
	s.up("reviewer")
	if batch := s.Finish(s.Enqueue("Write #1", "--check", "true"), 4); !strings.Contains(string(batch.Reason), "REDRAFT_SANDBOX") {
		t.Errorf("the batch waits for %q, which does not say what to set", batch.Reason)
	}
	s.Finish(s.Enqueue("Write #2"), 0)
}
