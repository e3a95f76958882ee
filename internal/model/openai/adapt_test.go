package openai

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// options returns the members of a request that a task's parameters decide.
func (s sent) options() map[string]string {
	options := map[string]string{}
	for name, value := range s {
		if name != "model" && name != "messages" && name != "stream" {
			options[name] = string(value)
		}
	}
	return options
}

// refusing is a server that refuses these parameters by name.
func refusing(names ...string) func(sent) canned {
	return func(request sent) canned {
		for _, name := range names {
			if request[name] != nil {
				return failure(400, "", "Unrecognized request argument: "+name)
			}
		}
		return completion("done", "stop")
	}
}

func TestParametersAreSentOnlyWhenSet(t *testing.T) {
	t.Parallel()
	all := model.Request{Temperature: new(0.0), MaxTokens: 50, ReasoningEffort: "minimal"}
	for _, c := range []struct {
		config  Config
		request model.Request
		want    map[string]string
	}{
		{Config{}, model.Request{}, map[string]string{}},
		{Config{}, all, map[string]string{"temperature": "0", "max_tokens": "50", "reasoning_effort": `"minimal"`}},
		{Config{Model: "o3"}, all, map[string]string{"max_completion_tokens": "50", "reasoning_effort": `"minimal"`}},
		{Config{Model: "openai/o4-mini"}, all, map[string]string{"max_completion_tokens": "50", "reasoning_effort": `"minimal"`}},
		{Config{Model: "olmo2"}, model.Request{Temperature: new(0.3)}, map[string]string{"temperature": "0.3"}},
		{Config{Model: "gpt-6-luna"}, all, map[string]string{"temperature": "0", "max_completion_tokens": "50", "reasoning_effort": `"minimal"`}},
		{Config{CompletionTokens: true}, model.Request{MaxTokens: 50}, map[string]string{"max_completion_tokens": "50"}},
	} {
		m := serve(t, c.config, refusing())
		if _, err := m.Call(t.Context(), c.request); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(c.want, m.requests()[0].options()); diff != "" {
			t.Errorf("%+v (-want +got):\n%s", c.config, diff)
		}
	}
}

func TestRefusedParametersAreRemembered(t *testing.T) {
	t.Parallel()
	request := model.Request{Temperature: new(0.5), MaxTokens: 50, ReasoningEffort: "low"}
	for _, c := range []struct {
		refused []string
		want    map[string]string
	}{
		{[]string{"temperature", "max_tokens", "reasoning_effort"}, map[string]string{"max_completion_tokens": "50"}},
		{[]string{"max_tokens", "max_completion_tokens"}, map[string]string{"temperature": "0.5", "reasoning_effort": `"low"`}},
	} {
		m := serve(t, Config{}, refusing(c.refused...))
		for range 2 {
			if reply, err := m.Call(t.Context(), request); err != nil || reply.Text != "done" {
				t.Fatalf("%v: got %+v, %v", c.refused, reply, err)
			}
		}
		seen := m.requests()
		if len(seen) != len(c.refused)+2 {
			t.Errorf("%v: sent %d requests, want one for each refusal and call", c.refused, len(seen))
		}
		if diff := cmp.Diff(c.want, seen[len(seen)-1].options()); diff != "" {
			t.Errorf("%v (-want +got):\n%s", c.refused, diff)
		}
	}
}

func TestConcurrentRefusalsRenameOnce(t *testing.T) {
	t.Parallel()
	const calls = 8
	var refused, done sync.WaitGroup
	refused.Add(calls)
	m := serve(t, Config{}, func(request sent) canned {
		if request["max_tokens"] != nil {
			refused.Done()
			refused.Wait()
		}
		return refusing("max_tokens")(request)
	})
	for range calls {
		done.Go(func() {
			if _, err := m.Call(t.Context(), model.Request{MaxTokens: 50}); err != nil {
				t.Error(err)
			}
		})
	}
	done.Wait()
	if diff := cmp.Diff([]string{maxCompletionTokens}, m.knownDialect().limitNames); diff != "" {
		t.Error(diff)
	}
}

func TestOneTasksBadValueIsNotRemembered(t *testing.T) {
	t.Parallel()
	m := serve(t, Config{}, func(request sent) canned {
		switch {
		case string(request["max_tokens"]) == "999999":
			return failure(400, "", "max_tokens is too large: the most is 8192")
		case string(request["temperature"]) == "1.9":
			return failure(400, "", "temperature 1.9 is not allowed: it must be between 0 and 1")
		}
		return completion("done", "stop")
	})
	for _, request := range []model.Request{{MaxTokens: 999999, Temperature: new(1.9)}, {MaxTokens: 50, Temperature: new(0.5)}} {
		if _, err := m.Call(t.Context(), request); err != nil {
			t.Fatal(err)
		}
	}
	seen := m.requests()
	if diff := cmp.Diff(map[string]string{"max_tokens": "50", "temperature": "0.5"}, seen[len(seen)-1].options()); diff != "" {
		t.Error(diff)
	}
}

func TestARefusalThatNeverEndsFailsTheJob(t *testing.T) {
	t.Parallel()
	m := always(t, failure(400, "", "Unsupported: temperature, max_tokens, max_completion_tokens, response_format"))
	_, err := m.Call(t.Context(), model.Request{Temperature: new(1.0), MaxTokens: 5, Schema: verdictSchema})
	if got := classified(t, err); got.Class != model.Fail || len(m.requests()) != 6 {
		t.Errorf("got %+v after %d requests", got, len(m.requests()))
	}
}

func TestStructuredOutputDegrades(t *testing.T) {
	t.Parallel()
	m := serve(t, Config{}, func(request sent) canned {
		if request["response_format"] != nil {
			return failure(400, "", "This response_format type is unavailable")
		}
		return completion(`{"approved":false}`, "stop")
	})
	reply, err := m.Call(t.Context(), model.Request{System: "Judge.", Prompt: "A draft", Schema: verdictSchema})
	if err != nil || reply.Text != `{"approved":false}` {
		t.Fatalf("got %+v, %v", reply, err)
	}
	var formats []string
	for _, request := range m.requests() {
		formats = append(formats, string(request["response_format"]))
		if schema, _ := json.Marshal(string(verdictSchema)); !strings.Contains(string(request["messages"]), string(schema[1:])) {
			t.Errorf("the prompt lacks the schema: %s", request["messages"])
		}
	}
	want := []string{
		fmt.Sprintf(`{"type":"json_schema","json_schema":{"name":"reply","schema":%s,"strict":false}}`, verdictSchema),
		`{"type":"json_object"}`,
		"",
	}
	if diff := cmp.Diff(want, formats); diff != "" {
		t.Error(diff)
	}
}

func TestARefusedSystemRoleMovesIntoThePrompt(t *testing.T) {
	t.Parallel()
	m := serve(t, Config{}, func(request sent) canned {
		if strings.Contains(string(request["messages"]), `"system"`) {
			return failure(400, "", "System role not supported")
		}
		return completion("done", "stop")
	})
	if _, err := m.Call(t.Context(), model.Request{System: "Be brief.", Prompt: "Hello"}); err != nil {
		t.Fatal(err)
	}
	if got, want := string(m.requests()[1]["messages"]), `[{"role":"user","content":"Be brief.\n\nHello"}]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func affording(tokens int, finish string) func(sent) canned {
	return func(request sent) canned {
		if limit, _ := strconv.Atoi(string(request["max_tokens"])); limit == 0 || limit > tokens {
			return failure(402, "", fmt.Sprintf("You asked for many tokens, but can only afford %d.", tokens))
		}
		return completion("done", finish)
	}
}

func TestLowCreditLowersTheLimitForAWhile(t *testing.T) {
	t.Parallel()
	m := serve(t, Config{}, affording(5000, "stop"))
	call := func(limit int) {
		t.Helper()
		if _, err := m.Call(t.Context(), model.Request{MaxTokens: limit}); err != nil {
			t.Fatal(err)
		}
	}
	call(0)
	call(9000)
	call(100)
	m.remember(func(d *dialect) { d.affordableUntil = time.Time{} })
	call(0)

	var limits []string
	for _, request := range m.requests() {
		limits = append(limits, string(request["max_tokens"]))
	}
	if diff := cmp.Diff([]string{"", "4500", "4500", "100", "", "4500"}, limits); diff != "" {
		t.Error(diff)
	}
}

func TestTooLittleCreditCostsNoAttempt(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]func(sent) canned{"a few tokens": affording(12, "stop"), "a cut reply": affording(5000, "length")} {
		m := serve(t, Config{}, script)
		_, err := m.Call(t.Context(), model.Request{})
		if got := classified(t, err); got.Class != model.Stop || got.Code != tasks.ReasonCredit {
			t.Errorf("%s: got %+v", name, got)
		}
		if m.knownDialect().affordable != 0 {
			t.Errorf("%s: the low limit would outlast new credit", name)
		}
	}
}
