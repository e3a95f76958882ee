package openai

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func withUsage(usage string) canned {
	return canned{body: `{"choices":[{"message":{"content":"done"},"finish_reason":"stop"}],"usage":` + usage + `}`}
}

func TestReplies(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply canned
		want  model.Reply
	}{
		"no usage":  {completion("twelve bytes", "stop"), model.Reply{Text: "twelve bytes", Tokens: tasks.Tokens{Input: 2, Output: 3}}},
		"empty":     {completion("", "stop"), model.Reply{Tokens: tasks.Tokens{Input: 2}}},
		"cut short": {completion("half", "length"), model.Reply{Text: "half", Truncated: true, Tokens: tasks.Tokens{Input: 2, Output: 1}}},
		"null content": {
			canned{body: `{"choices":[{"message":{"content":null,"reasoning":"Hm"},"finish_reason":"length"}]}`},
			model.Reply{Truncated: true, Tokens: tasks.Tokens{Input: 2}},
		},
		"content in parts, and an odd field": {
			canned{body: `{"created":1.5,"error":null,"choices":[{"message":{"content":[{"type":"thinking"},{"type":"text","text":"a"},{"type":"text","text":"b"}]}}]}`},
			model.Reply{Text: "ab", Tokens: tasks.Tokens{Input: 2, Output: 1}},
		},
		"details and cost": {
			withUsage(`{"prompt_tokens":90,"completion_tokens":30,"total_tokens":120,"cost":0.25,` +
				`"prompt_tokens_details":{"cached_tokens":64},"completion_tokens_details":{"reasoning_tokens":20}}`),
			model.Reply{Text: "done", ListUSD: new(0.25), Tokens: tasks.Tokens{Input: 90, Output: 30, Cached: 64, Reasoning: 20}},
		},
		"a cache write in the flex tier": {
			withUsage(`{"prompt_tokens":90,"completion_tokens":3,"prompt_tokens_details":{"cached_tokens":20,"cache_write_tokens":60}},"service_tier":"flex"`),
			model.Reply{Text: "done", Flex: true, Tokens: tasks.Tokens{Input: 90, Output: 3, Cached: 20, CacheWrite: 60}},
		},
		"a cache write counted apart, and a cost that is no number": {
			withUsage(`{"prompt_tokens":10,"completion_tokens":3,"cost":"high","prompt_tokens_details":{"cache_write_tokens":60}}`),
			model.Reply{Text: "done", Tokens: tasks.Tokens{Input: 70, Output: 3, CacheWrite: 60}},
		},
		"thinking only in the total": {
			withUsage(`{"prompt_tokens":10,"completion_tokens":5,"total_tokens":115}`),
			model.Reply{Text: "done", Tokens: tasks.Tokens{Input: 10, Output: 105, Reasoning: 100}},
		},
	} {
		got, err := always(t, c.reply).Call(t.Context(), model.Request{Prompt: "8 bytes."})
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestLargeRepliesAreBounded(t *testing.T) {
	t.Parallel()
	for size, want := range map[int]int{model.MaxReplyBytes + 1: model.MaxReplyBytes, maxBody: 0} {
		body := `{"choices":[{"message":{"content":"` + strings.Repeat("x", size) + `"}}]}`
		reply, err := always(t, canned{body: body}).Call(t.Context(), model.Request{})
		if err != nil || !reply.Truncated || len(reply.Text) != want || reply.Tokens.Output == 0 {
			t.Errorf("%d bytes: got %d, truncated %v, %+v, %v", size, len(reply.Text), reply.Truncated, reply.Tokens, err)
		}
	}
}

func TestACutPromptIsNoticed(t *testing.T) {
	t.Parallel()
	prose := strings.Repeat("The quick brown fox jumps over the lazy dog. ", 1000) // About 10,000 tokens.
	for name, c := range map[string]struct {
		prompt  string
		counted int
		cut     bool
	}{
		"cut to the window":       {prose, 4096, true},
		"cut to half the window":  {prose, 2050, true},
		"cut to an odd window":    {prose, 3000, true},
		"Chinese, cut":            {strings.Repeat("请检查这段代码，", 3000), 2048, true},
		"symbols, cut":            {strings.Repeat("[{}, (), <>];\n", 5000), 4096, true},
		"symbols, cut to half":    {strings.Repeat("[{}, (), <>];\n", 2000), 2050, true},
		"counted in full":         {prose, 10_001, false},
		"a window by coincidence": {prose, 8192, false},
		"placeholder usage":       {prose, 10, false},
		"round placeholder usage": {prose, 1000, false},
		"mostly spaces":           {strings.Repeat("x"+strings.Repeat(" ", 200), 1000), 4096, false},
		"rules and tables":        {strings.Repeat("|----------|==========|\n", 2000), 4100, false},
		"one letter":              {strings.Repeat("a", 32_768), 4103, false},
	} {
		m := always(t, withUsage(fmt.Sprintf(`{"prompt_tokens":%d,"completion_tokens":1}`, c.counted)))
		reply, err := m.Call(t.Context(), model.Request{Prompt: c.prompt})
		if cut := err != nil && classified(t, err).Class == model.Fail; cut != c.cut || reply.Tokens.Input != int64(c.counted) {
			t.Errorf("%s: got %+v, %v", name, reply, err)
		}
	}
}
