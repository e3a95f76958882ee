package scripted_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/model/claude"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

// TestMain makes the test program the stand-in claude when SCRIPTED_URL is set.
func TestMain(m *testing.M) {
	if url := os.Getenv("SCRIPTED_URL"); url != "" {
		os.Exit(scripted.ClaudeMain(os.Args[1:], os.Stdin, os.Stdout, url))
	}
	os.Exit(m.Run())
}

// eachClient runs a test through both real clients, against one script.
func eachClient(t *testing.T, script func(context.Context, scripted.Call) scripted.Reply, test func(*testing.T, provider.Target)) {
	t.Helper()
	server, err := scripted.Start(script)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	catalog := provider.New(provider.Config{
		Custom: provider.Endpoint{URL: server.URL},
		Claude: claude.Config{Bin: self, Env: []string{
			"SCRIPTED_URL=" + server.URL, "HOME=" + t.TempDir(), "GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + t.TempDir(),
		}},
	})
	t.Cleanup(catalog.Close)
	for _, name := range []string{"small", "claude:small"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			target, err := catalog.Resolve(name)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := target.Inspect(t.Context()); err != nil {
				t.Fatal(err)
			}
			test(t, target)
		})
	}
}

func TestDraftsAndVerdicts(t *testing.T) {
	t.Parallel()
	system := strings.Repeat("style", 2000)
	eachClient(t, func(_ context.Context, call scripted.Call) scripted.Reply {
		if call.Model != "small" || !strings.HasPrefix(call.System, system) || !strings.HasSuffix(call.Prompt, "Write.") {
			t.Errorf("got the call %+v", call)
		}
		if call.WantsVerdict {
			return scripted.Verdict(false, "Again.")
		}
		return scripted.Reply{Text: fmt.Sprint("by claude: ", call.Claude), InputTokens: 7, OutputTokens: 3}
	}, func(t *testing.T, target provider.Target) {
		request := model.Request{System: system, Prompt: "Write."}
		reply, err := target.Call(t.Context(), request)
		if err != nil || reply.Text != fmt.Sprint("by claude: ", target.Provider == "claude") || reply.Tokens != (tasks.Tokens{Input: 7, Output: 3}) {
			t.Errorf("a draft: got %+v, %v", reply, err)
		}
		request.Schema = json.RawMessage(`{"type":"object"}`)
		reply, err = target.Call(t.Context(), request)
		if err != nil || reply.Text != `{"feedback":"Again.","approved":false}` || reply.Tokens.Input < 2500 {
			t.Errorf("a verdict: got %+v, %v", reply, err)
		}
	})
}

func TestSchemasAndAttachments(t *testing.T) {
	t.Parallel()
	const schema, answer = `{"type":"object","required":["approved"]}`, `{"approved":1.10}`
	eachClient(t, func(_ context.Context, call scripted.Call) scripted.Reply {
		if call.WantsVerdict || string(call.Schema) != schema || fmt.Sprintf("%s", call.Attachments) != "[{image/png pixels} {application/pdf pages}]" {
			t.Errorf("got the call %+v", call)
		}
		return scripted.Reply{Text: answer}
	}, func(t *testing.T, target provider.Target) {
		reply, err := target.Call(t.Context(), model.Request{Prompt: "Write.", Schema: json.RawMessage(schema), UserSchema: true, Attachments: []model.Attachment{
			{MediaType: "image/png", Data: []byte("pixels")}, {MediaType: "application/pdf", Data: []byte("pages")},
		}})
		if err != nil || reply.Text != answer {
			t.Errorf("got %+v, %v", reply, err)
		}
	})
}

func TestScriptedFailures(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		reply scripted.Reply
		class model.Class
	}{
		"outage":  {scripted.Reply{Status: 503}, model.Retry},
		"garbage": {scripted.Reply{Body: "garbage"}, model.Retry},
		"limit":   {scripted.Reply{Status: 429, Header: http.Header{"Retry-After": {"600"}}}, model.Wait},
		"key":     {scripted.Reply{Status: 401}, model.Stop},
		"size":    {scripted.Reply{Status: 413}, model.Fail},
		"filter":  {scripted.Reply{Finish: "content_filter"}, model.Fail},
		"cut":     {scripted.Reply{Text: "half", Finish: "length"}, ""},
	}
	eachClient(t, func(_ context.Context, call scripted.Call) scripted.Reply {
		return cases[call.System].reply
	}, func(t *testing.T, target provider.Target) {
		for name, c := range cases {
			reply, err := target.Call(t.Context(), model.Request{System: name})
			got, failed := errors.AsType[*model.Error](err)
			if !failed {
				got = &model.Error{}
			}
			if got.Class != c.class || reply.Truncated != (name == "cut") || (got.After > 5*time.Minute) != (name == "limit") {
				t.Errorf("%s: got %+v, %+v", name, reply, got)
			}
		}
	})
}

func TestCloseEndsCallsInFlight(t *testing.T) {
	t.Parallel()
	started, ended := make(chan struct{}), make(chan struct{})
	server, err := scripted.Start(func(ctx context.Context, _ scripted.Call) scripted.Reply {
		close(started)
		<-ctx.Done()
		close(ended)
		return scripted.Reply{}
	})
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		<-started
		server.Close()
	}()
	if response, err := http.Post(server.URL+"/chat/completions", "application/json", strings.NewReader("{}")); err == nil {
		response.Body.Close()
		t.Error("the call was answered")
	}
	<-ended
}
