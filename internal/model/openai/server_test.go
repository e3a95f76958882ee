package openai

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"

	"github.com/redraft/redraft/internal/model"
)

const testKey = "made-up-Zq81Lm0Pw7Xk"

var verdictSchema = json.RawMessage(`{"type":"object","properties":{"approved":{"type":"boolean"},"note":{"type":"string"}},"required":["approved"]}`)

// A sent is a request's body, by member.
type sent map[string]json.RawMessage

// A canned is a reply. Status 0 means 200.
type canned struct {
	status int
	body   string
	header http.Header
}

func completion(text, finish string) canned {
	content, _ := json.Marshal(text)
	return canned{body: fmt.Sprintf(`{"choices":[{"message":{"content":%s},"finish_reason":%q}]}`, content, finish)}
}

func failure(status int, code, message string) canned {
	return canned{status: status, body: fmt.Sprintf(`{"error":{"code":%q,"message":%q}}`, code, message)}
}

// A fake is a model and the record of what its server received.
type fake struct {
	*Model
	mu   sync.Mutex
	seen []sent
}

func serve(t testing.TB, config Config, script func(sent) canned) *fake {
	t.Helper()
	f := &fake{}
	f.Model = serveHTTP(t, config, func(w http.ResponseWriter, r *http.Request) {
		var request sent
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPost && json.Unmarshal(body, &request) != nil {
			t.Errorf("the request is not JSON: %s", body)
		}
		f.mu.Lock()
		f.seen = append(f.seen, request)
		f.mu.Unlock()
		reply := script(request)
		maps.Copy(w.Header(), reply.header)
		w.WriteHeader(max(reply.status, http.StatusOK))
		fmt.Fprint(w, reply.body)
	})
	return f
}

func always(t testing.TB, reply canned) *fake {
	t.Helper()
	return serve(t, Config{}, func(sent) canned { return reply })
}

func (f *fake) requests() []sent {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.seen)
}

func serveHTTP(t testing.TB, config Config, handler http.HandlerFunc) *Model {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return modelAt(t, config, server.URL+"/v1")
}

func modelAt(t testing.TB, config Config, address string) *Model {
	t.Helper()
	base, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	config.URL, config.Key, config.HTTP = base, testKey, NewHTTPClient()
	config.KeySetting, config.URLSetting = "THE_KEY", "THE_URL"
	if config.Model == "" {
		config.Model = "small"
	}
	t.Cleanup(config.HTTP.CloseIdleConnections)
	return New(config)
}

func classified(t testing.TB, err error) *model.Error {
	t.Helper()
	problem, ok := errors.AsType[*model.Error](err)
	if !ok {
		t.Fatalf("got %v, want a classified error", err)
	}
	return problem
}
