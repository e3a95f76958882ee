package openai

import (
	"net/http"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/model"
)

var (
	guide       = strings.Repeat("A rule. ", 600) + "End."
	sharedGuide = model.Request{Prompt: guide + "Task", Shared: len(guide), Cache: true}
)

func TestOnlyWhatIsSharedIsCached(t *testing.T) {
	for name, c := range map[string]struct {
		model            string
		request          model.Request
		explicit, marked bool
	}{
		"a shared block":  {"gpt-6-luna", sharedGuide, true, true},
		"a system prompt": {"openai/gpt-5.6", model.Request{System: guide, Prompt: "Task", Cache: true}, true, true},
		"a lone call":     {"gpt-6-luna", model.Request{Prompt: guide}, true, false},
		"a short block":   {"gpt-6-luna", model.Request{Prompt: guide, Shared: 2100, Cache: true}, true, false},
		"an older model":  {"gpt-5.5", sharedGuide, false, false},
	} {
		m := serve(t, Config{Model: c.model}, func(sent) canned { return completion("ok", "stop") })
		if _, err := m.Call(t.Context(), c.request); err != nil {
			t.Fatal(err)
		}
		got := m.requests()[0]
		options, messages := string(got["prompt_cache_options"]), string(got["messages"])
		_, after, marked := strings.Cut(messages, `End.","prompt_cache_breakpoint":{"mode":"explicit"}`)
		if (options == `{"mode":"explicit"}`) != c.explicit || strings.Contains(messages, "breakpoint") != c.marked ||
			c.marked && (!marked || !strings.Contains(after, `"Task"`)) {
			t.Errorf("%s: the options are %q, and the messages end with %s", name, options, messages[len(messages)-150:])
		}
	}
}

func TestRefusedCacheMarksAreDropped(t *testing.T) {
	m := serve(t, Config{Model: "gpt-6-luna"}, func(request sent) canned {
		if request["prompt_cache_options"] != nil || strings.Contains(string(request["messages"]), "breakpoint") {
			return failure(http.StatusBadRequest, "unknown_parameter", "Unknown parameter: 'prompt_cache_options'.")
		}
		return completion("ok", "stop")
	})
	for range 2 {
		if _, err := m.Call(t.Context(), sharedGuide); err != nil {
			t.Fatal(err)
		}
	}
	if n := len(m.requests()); n != 3 {
		t.Errorf("two calls took %d requests, want 3", n)
	}
}
