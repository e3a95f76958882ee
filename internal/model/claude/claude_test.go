package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func echoed(t *testing.T, request model.Request) view {
	t.Helper()
	reply, err := standIn(t, Config{}, "STAND_IN=echo").Call(t.Context(), request)
	var seen view
	if err != nil || json.Unmarshal([]byte(reply.Text), &seen) != nil {
		t.Fatalf("got %+v, %v", reply, err)
	}
	return seen
}

func TestTheCLIIsLockedDown(t *testing.T) {
	t.Parallel()
	seen := echoed(t, model.Request{System: "Judge.", Prompt: "/context", Schema: json.RawMessage(`{ "type": "object" }`), ReasoningEffort: "minimal"})
	want := []string{
		"-p", "--safe-mode", "--restricted", "--tools", "", "--strict-mcp-config", "--setting-sources", "",
		"--disable-slash-commands", "--no-session-persistence", "--permission-mode", "dontAsk",
		"--system-prompt", "Judge.", "--model", "sonnet", "--max-turns", "3", "--json-schema", `{"type":"object"}`,
		"--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
	}
	if diff := cmp.Diff(want, seen.Args); diff != "" {
		t.Error(diff)
	}
	const line = `{"type":"user","message":{"role":"user","content":"Respond to the following.\n\n/context"},"client_composed":true}` + "\n"
	if seen.Stdin != line || !slices.Contains(seen.Env, "CLAUDE_CODE_DISABLE_ATTACHMENTS=1") {
		t.Errorf("a guard is missing: stdin %s", seen.Stdin)
	}
	if _, err := os.Stat(filepath.Dir(seen.Folder)); seen.Files != 0 || err == nil {
		t.Errorf("its folder held %d files, and afterwards: %v", seen.Files, err)
	}
}

func TestOddSystemPromptsGoInAFile(t *testing.T) {
	t.Parallel()
	for _, system := range []string{strings.Repeat("long", 50_000), "--help", "nul\x00byte"} {
		seen := echoed(t, model.Request{System: system})
		if seen.SystemFile != system || slices.Contains(seen.Args, "--system-prompt") || seen.Files != 0 {
			t.Errorf("%.10q: the file holds %.10q, and the folder %d files", system, seen.SystemFile, seen.Files)
		}
	}
}

func TestTheEnvironmentIsAnAllowList(t *testing.T) {
	t.Parallel()
	own := []string{"Path=/bin", "https_proxy=p", "LC_ALL=C", "ANTHROPIC_API_KEY=own", "ANTHROPIC_BASE_URL=own", "GITHUB_TOKEN=own", "NODE_OPTIONS=own"}
	given := []string{"CLAUDE_CODE_OAUTH_TOKEN=t", "ANTHROPIC_API_KEY=k", "ANTHROPIC_AUTH_TOKEN=a"}
	for useAPI, passed := range map[bool][]string{false: given[:1], true: given} {
		got := environment(Config{UseAPI: useAPI, Env: given}, own)
		if diff := cmp.Diff(slices.Concat(own[:3], passed, fixed), got); diff != "" {
			t.Errorf("UseAPI %v (-want +got):\n%s", useAPI, diff)
		}
	}
}

func TestAVerdictAndItsUsage(t *testing.T) {
	t.Parallel()
	const stdout = `a wrapper's banner
{"type":"user","message":{"content":"a shape that the assistant does not use"}}
{"type":"result","is_error":false,"result":"You've hit your limit","structured_output":{"approved":false},"total_cost_usd":0.5,` +
		`"usage":{"cache_creation":{"ephemeral_1h_input_tokens":15},` +
		`"input_tokens":1,"cache_creation_input_tokens":20,"cache_read_input_tokens":300,"output_tokens":50,"output_tokens_details":{"thinking_tokens":9}}}`
	got, err := printing(t, Config{}, stdout, "a warning", 0).Call(t.Context(), model.Request{Schema: verdictSchema})
	want := model.Reply{Text: `{"approved":false}`, ListUSD: new(0.5), HourCacheWrite: 15, Tokens: tasks.Tokens{Input: 321, Cached: 300, CacheWrite: 20, Output: 50, Reasoning: 9}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestFailuresAreClassified(t *testing.T) {
	t.Parallel()
	failed := func(cause, fields string) string {
		return fmt.Sprintf(`{"type":"assistant","error":%q}`+"\n"+`{"type":"result","subtype":"success","is_error":true,"result":"Words."%s}`, cause, fields)
	}
	const began = `{"type":"assistant","message":{"content":[{"type":"thinking"}]}}`
	const approved = `{"type":"result","structured_output":{"approved":true}`
	for name, c := range map[string]struct {
		stdout, stderr string
		exit           int
		want           model.Error
	}{
		"prose":           {stdout: `{"type":"result","result":"{\"approved\":true}"}`, want: model.Error{Class: model.Retry, Answered: true}},
		"out of turns":    {stdout: `{"type":"result","is_error":true,"subtype":"error_max_turns"}`, exit: 1, want: model.Error{Class: model.Retry, Answered: true}},
		"output limit":    {stdout: failed("max_output_tokens", ""), exit: 1, want: model.Error{Class: model.Retry, Answered: true}},
		"verdict, exit 1": {stdout: approved + "}", exit: 1, want: model.Error{Class: model.Retry}},
		"verdict, error":  {stdout: approved + `,"is_error":true}`, want: model.Error{Class: model.Retry}},
		"server error":    {stdout: failed("server_error", `,"api_error_status":529`), exit: 1, want: model.Error{Class: model.Retry}},
		"SIGTERM":         {stderr: "Terminated", exit: 143, want: model.Error{Class: model.Retry}},
		"a wrapper fails": {stderr: "node is not recognized", exit: 255, want: model.Error{Class: model.Stop, Code: tasks.ReasonSetup}},
		"silence":         {want: model.Error{Class: model.Retry}},
		"rate limit":      {stdout: failed("rate_limit", `,"api_error_status":429`), exit: 1, want: model.Error{Class: model.Wait, Code: tasks.ReasonRateLimit, ModelOnly: true}},
		"usage limit":     {stdout: failed("rate_limit", `,"api_error":"usage_limit_reached"`), exit: 1, want: model.Error{Class: model.Wait, Code: tasks.ReasonUsageLimit}},
		"refusal":         {stdout: failed("invalid_request", `,"stop_reason":"refusal"`), exit: 1, want: model.Error{Class: model.Fail}},
		"too long":        {stdout: failed("invalid_request", `,"terminal_reason":"prompt_too_long"`), exit: 1, want: model.Error{Class: model.Fail}},
		"too large":       {stdout: failed("", `,"api_error_status":413`), exit: 1, want: model.Error{Class: model.Fail}},
		"no login":        {stdout: failed("authentication_failed", ""), exit: 1, want: model.Error{Class: model.Stop, Code: tasks.ReasonAuth, Message: "Log in"}},
		"mangled token":   {stdout: failed("invalid_request", `,"api_error":"invalid_credential_header"`), exit: 1, want: model.Error{Class: model.Stop, Code: tasks.ReasonAuth}},
		"no credit":       {stdout: failed("billing_error", `,"api_error_status":400`), exit: 1, want: model.Error{Class: model.Stop, Code: tasks.ReasonCredit, Unconfirmed: true, Message: "Words (status 400)"}},
		"firewall":        {stdout: failed("authentication_failed", `,"api_error_status":403`), exit: 1, want: model.Error{Class: model.Stop, Code: tasks.ReasonAuth, Unconfirmed: true, Message: "If others fail too: Log in"}},
		"gateway gave up": {stdout: failed("server_error", `,"api_error_status":504`), exit: 1, want: model.Error{Class: model.Retry, BrokeOff: true}},
		"killed midway":   {stdout: began, exit: 137, want: model.Error{Class: model.Retry, BrokeOff: true}},
		"crashed midway":  {stdout: began, stderr: "out of memory", exit: 1, want: model.Error{Class: model.Retry, BrokeOff: true}},
		"unknown model":   {stdout: failed("model_not_found", ""), exit: 1, want: model.Error{Class: model.Stop, Code: tasks.ReasonModel, ModelOnly: true}},
		"unknown flag":    {stderr: "error: unknown option '--safe-mode'", exit: 1, want: model.Error{Class: model.Stop, Code: tasks.ReasonSetup, Message: minVersion}},
		"token on stderr": {stderr: "bad made-up-token-1234", exit: 1, want: model.Error{Class: model.Stop, Code: tasks.ReasonSetup, Message: "bad [key]."}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := printing(t, Config{Env: []string{"CLAUDE_CODE_OAUTH_TOKEN=made-up-token-1234"}}, c.stdout, c.stderr, c.exit)
			reply, err := m.Call(t.Context(), model.Request{Schema: verdictSchema})
			got := *classified(t, err)
			if strings.Contains(got.Message, c.want.Message) {
				got.Message = c.want.Message
			}
			if got != c.want || reply.Text != "" {
				t.Errorf("got %+v and %q, want %+v", got, reply.Text, c.want)
			}
		})
	}
}

func TestTheContextEndsACall(t *testing.T) {
	t.Parallel()
	m := standIn(t, Config{}, "STAND_IN=hang")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := m.Call(ctx, model.Request{}); classified(t, err).Class != model.Retry || !strings.Contains(err.Error(), "_TIMEOUT") {
		t.Errorf("timed out: got %v", err)
	}
	ctx, cancel = context.WithCancel(t.Context())
	cancel()
	if _, err := m.Call(ctx, model.Request{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func TestBadSetUpNamesTheFix(t *testing.T) {
	t.Parallel()
	missing := filepath.Join(t.TempDir(), "claude")
	for name, says := range map[string]string{"sonnet": "REDRAFT_CLAUDE_BIN", "--tools": "claude:sonnet", "a&b": "claude:sonnet"} {
		_, err := New(Config{Bin: missing}, name)
		if got := classified(t, err); got.Class != model.Stop || !strings.Contains(got.Message, says) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	m := standIn(t, Config{})
	m.program.path = missing
	if _, err := m.Call(t.Context(), model.Request{}); classified(t, err).Code != tasks.ReasonSetup {
		t.Errorf("a program that has gone: got %v", err)
	}
}

func TestInspect(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		version, auth string
		code          tasks.ReasonCode
		says          string
	}{
		{"2.10.0 (Claude Code)", `{"loggedIn":true,"authMethod":"claude.ai"}`, "", "2.10.0, logged in (claude.ai)"},
		{minVersion, `{"loggedIn":false}`, tasks.ReasonAuth, "claude auth login"},
		{minVersion, "Usage: claude", "", "claude auth status"},
		{"2.1.99", "", tasks.ReasonSetup, minVersion},
		{"some other program", "", tasks.ReasonSetup, "REDRAFT_CLAUDE_BIN"},
	} {
		found, err := standIn(t, Config{}, "STAND_IN=print", "STAND_IN_STDOUT="+c.version, "STAND_IN_AUTH="+c.auth).Inspect(t.Context())
		code, summary := tasks.ReasonCode(""), found.Summary+found.Doubt
		if err != nil {
			code, summary = classified(t, err).Code, err.Error()
		}
		if code != c.code || !strings.Contains(summary, c.says) {
			t.Errorf("%s: got %q, %q", c.version, code, summary)
		}
	}
}

func TestABadRequestMayBeTheAccountsFault(t *testing.T) {
	t.Parallel()
	for words, code := range map[string]tasks.ReasonCode{
		"You have reached your specified API usage limits. You will regain access on 2027-01-01 at 00:00 UTC.": tasks.ReasonCredit,
		"We've updated our Consumer Terms and Privacy Policy. You'll need to accept them in claude.ai.":        tasks.ReasonAuth,
		"This organization has been disabled.":       tasks.ReasonAuth,
		"Output blocked by content filtering policy": "",
	} {
		stdout := fmt.Sprintf(`{"type":"result","is_error":true,"api_error_status":400,"result":"API Error: 400 %s"}`, words)
		_, err := printing(t, Config{}, stdout, "", 1).Call(t.Context(), model.Request{})
		if got := classified(t, err); got.Code != code || (got.Class == model.Fail) != (code == "") {
			t.Errorf("%s: got %+v", words, *got)
		}
	}
}

func TestABadRequestIsNotJudgedByWhatItQuotes(t *testing.T) {
	t.Parallel()
	const prompt = "Answer this ticket: why does it say that my organization has been disabled?"
	for words, want := range map[string]model.Class{
		"Invalid content: " + prompt:                             model.Fail,
		"This organization has been disabled. Write to support.": model.Stop,
	} {
		stdout := fmt.Sprintf(`{"type":"result","is_error":true,"api_error_status":400,"result":"API Error: 400 %s"}`, words)
		_, err := printing(t, Config{}, stdout, "", 1).Call(t.Context(), model.Request{Prompt: prompt})
		if got := classified(t, err); got.Class != want || got.Unconfirmed != (want == model.Stop) {
			t.Errorf("%s: got %+v", words, *got)
		}
	}
}

func TestA404FromAGatewayMayBeAWrongAddress(t *testing.T) {
	t.Parallel()
	const stdout = `{"type":"result","is_error":true,"api_error_status":404}`
	for _, env := range [][]string{nil, {"ANTHROPIC_BASE_URL=http://127.0.0.1/v1"}} {
		_, err := printing(t, Config{Env: env}, stdout, "", 1).Call(t.Context(), model.Request{})
		if got := classified(t, err); strings.Contains(got.Message, "ANTHROPIC_BASE_URL") != (env != nil) {
			t.Errorf("%v: got %v", env, got)
		}
	}
}
