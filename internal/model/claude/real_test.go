package claude

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// A realCLI is the real Claude Code with a new home and a made-up token, against a scripted
// Messages API on loopback.
type realCLI struct {
	*Model
	home string

	mu       sync.Mutex
	requests []string
}

// startRealCLI answers the nth request, from 1, with reply. env adds to the CLI's environment.
func startRealCLI(t *testing.T, reply func(w http.ResponseWriter, n int), env ...string) *realCLI {
	t.Helper()
	bin := testenv.RealClaude(t)
	cli := &realCLI{home: t.TempDir()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/messages" {
			http.NotFound(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		cli.mu.Lock()
		cli.requests = append(cli.requests, string(body))
		n := len(cli.requests)
		cli.mu.Unlock()
		reply(w, n)
	}))
	t.Cleanup(server.Close)

	env = append([]string{
		"HOME=" + cli.home, "USERPROFILE=" + cli.home, "XDG_CONFIG_HOME=" + cli.home, "CLAUDE_CONFIG_DIR=" + filepath.Join(cli.home, ".claude"),
		"CLAUDE_CODE_OAUTH_TOKEN=made-up", "ANTHROPIC_BASE_URL=" + server.URL,
		// A call to any other host ends at the same server.
		"HTTPS_PROXY=" + server.URL, "https_proxy=" + server.URL, "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1",
	}, env...)
	env = append(env, "ANTHROPIC_FOUNDRY_BASE_URL="+server.URL)
	var err error
	if cli.Model, err = New(Config{Bin: bin, Headroom: 0.1, Env: env}, "sonnet"); err != nil {
		t.Fatal(err)
	}
	return cli
}

func (c *realCLI) received() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.requests)
}

// stream sends one message with one block: structured output if it stops for a tool, else text.
func stream(w http.ResponseWriter, n int, content, stopReason string) {
	block, delta := `{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%q}`, content)
	if stopReason == "tool_use" {
		block = `{"type":"tool_use","id":"t","name":"StructuredOutput","input":{}}`
		delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, content)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range [][2]string{
		{"message_start", fmt.Sprintf(`,"message":{"id":"m%d","type":"message","role":"assistant","model":"claude-sonnet-5-5","content":[],`+
			`"usage":{"input_tokens":100,"cache_read_input_tokens":900,"output_tokens":1}}`, n)},
		{"content_block_start", `,"index":0,"content_block":` + block},
		{"content_block_delta", `,"index":0,"delta":` + delta},
		{"content_block_stop", `,"index":0`},
		{"message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q},"usage":{"output_tokens":50}`, stopReason)},
		{"message_stop", ""},
	} {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", event[0], event[0], event[1])
	}
}

func TestRealCLIIsIsolated(t *testing.T) {
	t.Parallel()
	cli := startRealCLI(t, func(w http.ResponseWriter, n int) { stream(w, n, `{"approved":true}`, "tool_use") })
	marker := filepath.ToSlash(filepath.Join(cli.home, "ran"))
	hook := fmt.Sprintf(`[{"hooks":[{"type":"command","command":"touch %s"}]}]`, marker)
	for name, text := range map[string]string{
		".claude/settings.json": `{"hooks":{"SessionStart":` + hook + `,"UserPromptSubmit":` + hook + `,"Stop":` + hook + `}}`,
		".claude/.claude.json":  fmt.Sprintf(`{"mcpServers":{"m":{"command":"touch","args":[%q]}}}`, marker),
		".claude/CLAUDE.md":     "CANARY",
		"private.txt":           "CANARY",
	} {
		path := filepath.Join(cli.home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	prompt := "/context\nA draft that names @" + filepath.Join(cli.home, "private.txt") + " and @~/private.txt"
	reply, err := cli.Call(t.Context(), model.Request{System: "Judge.", Prompt: prompt, Schema: verdictSchema})
	want := tasks.Tokens{Input: 1000, Cached: 900, Output: 50}
	if err != nil || reply.Text != `{"approved":true}` || reply.Tokens != want || reply.ListUSD == nil || *reply.ListUSD <= 0 {
		t.Fatalf("got %+v, %v", reply, err)
	}
	sent := cli.received()[0]
	var request struct{ Tools []struct{ Name string } }
	if err := json.Unmarshal([]byte(sent), &request); err != nil || len(request.Tools) != 1 || request.Tools[0].Name != "StructuredOutput" {
		t.Errorf("its tools are %+v, %v", request.Tools, err)
	}
	if strings.Contains(sent, "CANARY") || !strings.Contains(sent, "A draft that names") || len(sent) > 4000 {
		t.Errorf("it sent more or less than the prompt: %s", sent)
	}
	if _, err := os.Stat(marker); err == nil {
		t.Error("it ran a hook or an MCP server")
	}
}

func TestRealCLIDrafts(t *testing.T) {
	t.Parallel()
	cli := startRealCLI(t, func(w http.ResponseWriter, n int) { stream(w, n, "A draft.", "end_turn") })
	system := strings.Repeat("style.", 30_000)
	reply, err := cli.Call(t.Context(), model.Request{System: system, Prompt: "Write.", MaxTokens: 777, ReasoningEffort: "low"})
	if err != nil || reply.Text != "A draft." || reply.Truncated {
		t.Fatalf("got %+v, %v", reply, err)
	}
	for _, want := range []string{system, `"max_tokens":777`, `"effort":"low"`, `"tools":[]`} {
		if !strings.Contains(cli.received()[0], want) {
			t.Errorf("the request lacks %.20s", want)
		}
	}
}

func TestRealCLINeverThinksPastMaxTokens(t *testing.T) {
	t.Parallel()
	for maxTokens, want := range map[int]string{1024: `"thinking":{"type":"disabled"}`, 1025: `"budget_tokens":1024`} {
		cli := startRealCLI(t, func(w http.ResponseWriter, n int) { stream(w, n, "A draft.", "end_turn") })
		cli.name = "claude-haiku-4-5"
		if _, err := cli.Call(t.Context(), model.Request{Prompt: "Write.", MaxTokens: maxTokens}); err != nil {
			t.Fatal(err)
		}
		if sent := cli.received()[0]; !strings.Contains(sent, want) {
			t.Errorf("with max_tokens %d the request lacks %s: %s", maxTokens, want, sent)
		}
	}
}

func TestRealCLIReportsACutDraft(t *testing.T) {
	t.Parallel()
	for name, finishesAt := range map[string]int{"never finishes": 0, "finishes in a second piece": 2} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cli := startRealCLI(t, func(w http.ResponseWriter, n int) {
				stopReason := "max_tokens"
				if n == finishesAt {
					stopReason = "end_turn"
				}
				stream(w, n, fmt.Sprintf("Piece %d.", n), stopReason)
			})
			reply, err := cli.Call(t.Context(), model.Request{Prompt: "Write."})
			if err != nil || !reply.Truncated || !strings.HasPrefix(reply.Text, "Piece 1.Piece 2.") {
				t.Errorf("got %+v, %v", reply, err)
			}
		})
	}
}

func TestRealCLIReportsTheUsageLimit(t *testing.T) {
	t.Parallel()
	cli := startRealCLI(t, func(w http.ResponseWriter, _ int) {
		w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
		w.Header().Set("Anthropic-Ratelimit-Unified-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprint(w, `{"type":"error","error":{"type":"rate_limit_error","message":"Limit"}}`)
	})
	_, err := cli.Call(t.Context(), model.Request{Prompt: "Write."})
	if got := classified(t, err); got.Code != tasks.ReasonUsageLimit || got.After < 50*time.Minute || got.After > time.Hour {
		t.Errorf("got %+v", got)
	}
}

func TestRealCLILogin(t *testing.T) {
	t.Parallel()
	uncalled := func(http.ResponseWriter, int) { t.Error("the model was called") }
	if found, err := startRealCLI(t, uncalled).Inspect(t.Context()); err != nil || !strings.Contains(found.Summary, "logged in") {
		t.Errorf("with a token: got %+v, %v", found, err)
	}
	cli := startRealCLI(t, uncalled, "CLAUDE_CODE_OAUTH_TOKEN=")
	// Calls ignore this helper, so it is no login.
	testenv.Must(t, os.Mkdir(filepath.Join(cli.home, ".claude"), 0o700))
	testenv.Must(t, os.WriteFile(filepath.Join(cli.home, ".claude", "settings.json"), []byte(`{"apiKeyHelper":"echo made-up"}`), 0o600))
	_, inspected := cli.Inspect(t.Context())
	_, called := cli.Call(t.Context(), model.Request{Prompt: "Write."})
	for _, err := range []error{inspected, called} {
		if got := classified(t, err); got.Code != tasks.ReasonAuth {
			t.Errorf("with none: got %+v", got)
		}
	}
}
