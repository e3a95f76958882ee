package openai

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

const (
	helloChunk = `{"choices":[{"delta":{"content":"Hello","reasoning_content":"Hm"},"finish_reason":null}],"usage":null,"error":null}`
	stopChunk  = `{"choices":[{"delta":{"content":"."},"finish_reason":"stop"}]}`
)

func events(data ...string) canned {
	return canned{
		body:   ": waiting\r\n\r\ndata: " + strings.Join(data, "\r\n\r\ndata: ") + "\r\n\r\n",
		header: http.Header{"Content-Type": {"text/event-stream"}},
	}
}

func TestAStreamIsReadUnasked(t *testing.T) {
	t.Parallel()
	usage := `{"choices":[],"service_tier":"flex","usage":{"prompt_tokens":9,"completion_tokens":7,"cost":0.5}}`
	got, err := always(t, events(helloChunk, stopChunk, usage, "[DONE]")).Call(t.Context(), model.Request{})
	want := model.Reply{Text: "Hello.", Tokens: tasks.Tokens{Input: 9, Output: 7}, ListUSD: new(0.5), Flex: true}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestABrokenStreamIsNoReply(t *testing.T) {
	t.Parallel()
	for name, reply := range map[string]canned{
		"ends early":       events(helloChunk),
		"no finish reason": events(helloChunk, "[DONE]"),
		"null as a string": events(`{"choices":[{"delta":{"content":"Hel"},"finish_reason":"null"}]}`),
		"a garbled chunk":  events(helloChunk, `{"choices":[{"del`, stopChunk, "[DONE]"),
		"an error":         events(helloChunk, `{"error":{"code":502,"message":"Lost"}}`, stopChunk, "[DONE]"),
	} {
		got, err := always(t, reply).Call(t.Context(), model.Request{})
		if failure := classified(t, err); failure.Class != model.Retry || !failure.BrokeOff || got.Text != "" {
			t.Errorf("%s: got %+v, %+v", name, got, *failure)
		}
	}
}

func TestACutConnectionLeadsToAStream(t *testing.T) {
	t.Parallel()
	for _, status := range []int{504, 524, 0} {
		m := serve(t, Config{}, func(request sent) canned {
			switch {
			case request["stream_options"] != nil:
				return failure(400, "", "Unknown parameter: stream_options")
			case string(request["stream"]) == "true":
				return events(helloChunk, stopChunk)
			case status == 0:
				panic(http.ErrAbortHandler)
			}
			return canned{status: status}
		})
		if status == 0 {
			m.longSilence = 0
		}
		if _, err := m.Call(t.Context(), model.Request{}); !classified(t, err).BrokeOff {
			t.Errorf("%d: the cut call is not counted: %v", status, err)
		}
		if reply, err := m.Call(t.Context(), model.Request{}); reply.Text != "Hello." || len(m.requests()) != 3 {
			t.Errorf("%d: got %+v, %v after %d requests", status, reply, err, len(m.requests()))
		}
	}
}
