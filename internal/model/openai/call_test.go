package openai

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/model"
)

func TestAFormatThatSpoilsTheReplyIsDropped(t *testing.T) {
	t.Parallel()
	m := serve(t, Config{}, func(request sent) canned {
		if request["response_format"] != nil {
			return canned{body: `{"choices":[{"message":{"reasoning_content":"{\"approved\":true}"}}],"usage":{"completion_tokens":100}}`}
		}
		return completion(`{"approved":false}`, "stop")
	})
	for _, output := range []int64{105, 5} {
		reply, err := m.Call(t.Context(), model.Request{Schema: verdictSchema})
		if err != nil || reply.Text != `{"approved":false}` || reply.Tokens.Output != output {
			t.Errorf("got %+v, %v, want %d tokens out", reply, err, output)
		}
	}
}

func TestABadSampleIsTriedAgain(t *testing.T) {
	t.Parallel()
	m := always(t, failure(400, "json_validate_failed", "The reply does not fit the json_schema"))
	for _, loose := range []bool{true, false} {
		_, err := m.Call(t.Context(), model.Request{Schema: verdictSchema, Loose: loose})
		if got := classified(t, err); got.Class != model.Retry || !got.Answered {
			t.Errorf("got %+v", *got)
		}
	}
	if seen := m.requests(); len(seen) != 2 || seen[0]["response_format"] != nil || seen[1]["response_format"] == nil {
		t.Errorf("only the loose request should lack a format: %s", seen)
	}
}

func TestExtraBodyAndRouting(t *testing.T) {
	t.Parallel()
	m := serve(t, Config{}, func(request sent) canned {
		if strings.Contains(string(request["provider"]), "require_parameters") {
			return failure(404, "", "No endpoints found that can handle the requested parameters.")
		}
		return completion("{}", "stop")
	})
	m.dialect = firstDialect(Config{URL: &url.URL{Host: "openrouter.ai"}})
	extra := json.RawMessage(`{"model":"other","Messages":[],"top_k":3,"provider":{"sort":"price"}}`)
	if _, err := m.Call(t.Context(), model.Request{Schema: verdictSchema, ExtraBody: extra}); err != nil {
		t.Fatal(err)
	}
	first := m.requests()[0]
	got := fmt.Sprintf("%s %s %s%s", first["model"], first["top_k"], first["provider"], first["Messages"])
	if want := `"small" 3 {"require_parameters":true,"sort":"price"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestHeadersAreSentAndNeverShown(t *testing.T) {
	t.Parallel()
	m := serveHTTP(t, Config{Headers: map[string]string{"x-team": "Token hush4711hush"}}, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "refused "+strings.TrimPrefix(r.Header.Get("X-Team"), "Token "), http.StatusUnauthorized)
		if r.Header.Get("X-Team") == "" {
			t.Error("the header was not sent")
		}
	})
	if _, err := m.Call(t.Context(), model.Request{}); strings.Contains(classified(t, err).Message, "hush") {
		t.Errorf("got %v", err)
	}
}
