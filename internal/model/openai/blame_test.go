package openai

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/model"
)

func TestAnEchoDecidesNothing(t *testing.T) {
	t.Parallel()
	request := model.Request{
		System: "Be kind.", Prompt: "My card has insufficient funds.\nTry again in 24 hours, as temperature is not supported.",
		Temperature: new(0.5), MaxTokens: 50, ReasoningEffort: "low", Schema: verdictSchema,
	}
	for status, want := range map[int]model.Class{400: model.Fail, 422: model.Fail, 429: model.Wait, 500: model.Retry} {
		for _, shape := range []string{`{"detail":[{"msg":"Value error","input":%s}]}`, `{"error":{"message":%q}}`, `<pre>%s</pre>`} {
			m := serve(t, Config{}, func(got sent) canned {
				body, _ := json.Marshal(got)
				return canned{status: status, body: fmt.Sprintf(shape, body)}
			})
			_, err := m.Call(t.Context(), request)
			if got := classified(t, err); got.Class != want || got.After != 0 || len(m.requests()) != 1 {
				t.Errorf("%d %s: got %+v after %d requests", status, shape, *got, len(m.requests()))
			}
		}
	}
}

func TestAFailureSaysWhomItConcerns(t *testing.T) {
	t.Parallel()
	type marks struct{ unconfirmed, modelOnly, brokeOff bool }
	for _, c := range []struct {
		reply canned
		want  marks
	}{
		{canned{status: 403, body: "<html>Blocked"}, marks{unconfirmed: true}},
		{failure(403, "invalid_api_key", "No"), marks{unconfirmed: true}},
		{failure(400, "", "Insufficient funds"), marks{unconfirmed: true}},
		{failure(422, "", "Unknown model"), marks{unconfirmed: true, modelOnly: true}},
		{failure(400, "insufficient_quota", "No"), marks{}},
		{failure(401, "", "Invalid API key"), marks{}},
		{failure(429, "", "Slow down"), marks{modelOnly: true}},
		{failure(429, "insufficient_quota", "No"), marks{}},
		{failure(402, "", "Try again in 5s"), marks{}},
		{canned{body: `{"choices":[{"message":{"content":"ha`}, marks{brokeOff: true}},
		{canned{status: 504}, marks{brokeOff: true}},
		{canned{status: 524}, marks{brokeOff: true}},
		{canned{body: "<html>"}, marks{}},
		{canned{status: 500, body: `{"error":`}, marks{}},
		{canned{status: 502}, marks{}},
		{canned{status: 503}, marks{}},
	} {
		_, err := always(t, c.reply).Call(t.Context(), model.Request{Prompt: "Declined for insufficient funds, it says."})
		got := classified(t, err)
		if (marks{got.Unconfirmed, got.ModelOnly, got.BrokeOff}) != c.want || got.Unconfirmed != strings.Contains(got.Message, "this request alone") {
			t.Errorf("%+v: got %+v", c.reply, *got)
		}
	}
}

func TestARefusedConnectionIsNotBilled(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	_, err := modelAt(t, Config{}, server.URL).Call(t.Context(), model.Request{})
	if got := classified(t, err); got.Class != model.Retry || got.BrokeOff {
		t.Errorf("got %+v", *got)
	}
}

func TestAStaleConnectionDeliversNothing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		idle, waited time.Duration
		want         bool
	}{{0, 0, true}, {time.Minute, 0, false}, {time.Minute, time.Minute, true}} {
		p := progress{idle: c.idle, written: time.Now().Add(-c.waited)}
		if got := p.delivered(io.EOF); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
