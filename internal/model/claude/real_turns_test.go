package claude

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/model"
)

func TestRealCLIStubIsNoVerdict(t *testing.T) {
	t.Parallel()
	cli := startRealCLI(t, func(w http.ResponseWriter, n int) {
		stream(w, n, []string{`{"note":"The total is wrong."}`, `{"approved":true}`}[min(n, 2)-1], "tool_use")
	})
	reply, err := cli.Call(t.Context(), model.Request{Prompt: "Judge.", Schema: verdictSchema})
	if !classified(t, err).Answered || reply.Text != "" || reply.Tokens.Output != 100 {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestRealCLIAnswerAfterARefusalIsWhole(t *testing.T) {
	t.Parallel()
	cli := startRealCLI(t, func(w http.ResponseWriter, n int) {
		stream(w, n, fmt.Sprint("Answer ", n), []string{"refusal", "end_turn"}[min(n, 2)-1])
	})
	reply, err := cli.Call(t.Context(), model.Request{Prompt: "Write."})
	if err != nil || reply.Text != "Answer 2" || reply.Truncated || reply.Tokens.Output != 100 || !strings.HasPrefix(reply.ResolvedModel, "claude-sonnet-") {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestRealCLIBrokenStreamIsNoDraft(t *testing.T) {
	t.Parallel()
	cli := startRealCLI(t, func(w http.ResponseWriter, n int) {
		whole := httptest.NewRecorder()
		stream(whole, n, "Half a", "end_turn")
		half, _, _ := strings.Cut(whole.Body.String(), "event: message_delta")
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, half)
	})
	if reply, err := cli.Call(t.Context(), model.Request{Prompt: "Write."}); classified(t, err).Class != model.Retry {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestRealCLIWithATokenSendsNoAddressAndLeavesNoFolder(t *testing.T) {
	t.Parallel()
	temporary := t.TempDir()
	cli := startRealCLI(t, func(w http.ResponseWriter, n int) { stream(w, n, "A draft.", "end_turn") }, "CLAUDE_CONFIG_DIR=", "TMPDIR="+temporary)
	const account = `{"oauthAccount":{"accountUuid":"a","organizationUuid":"o","emailAddress":"someone@example.com"}}`
	if err := os.WriteFile(filepath.Join(cli.home, ".claude.json"), []byte(account), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := cli.Call(t.Context(), model.Request{Prompt: "Write."}); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 || strings.Contains(cli.received()[0], "someone@") {
		t.Errorf("it left %v, and sent %s", left, cli.received()[0])
	}
}

func TestRealCLIOnFoundry(t *testing.T) {
	t.Parallel()
	cli := startRealCLI(t, func(w http.ResponseWriter, n int) { stream(w, n, "A draft.", "end_turn") },
		"CLAUDE_CODE_OAUTH_TOKEN=", "CLAUDE_CODE_USE_FOUNDRY=1", "ANTHROPIC_FOUNDRY_API_KEY=made-up")
	if reply, err := cli.Call(t.Context(), model.Request{Prompt: "Write."}); err != nil || reply.Text != "A draft." {
		t.Errorf("got %+v, %v", reply, err)
	}
}
