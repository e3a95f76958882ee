package openai

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/redraft/redraft/internal/model"
)

// TestLlamaServer needs llama.cpp's server, with any model and a context that its slots can overflow:
//
//	llama-server -m MODEL.gguf --host 127.0.0.1 -c 2048 --offline
//	REDRAFT_TEST_LLAMA_URL=http://127.0.0.1:8080/v1 go test ./internal/model/openai
func TestLlamaServer(t *testing.T) {
	t.Parallel()
	address := os.Getenv("REDRAFT_TEST_LLAMA_URL")
	if address == "" {
		t.Skip("REDRAFT_TEST_LLAMA_URL is not set")
	}
	m := modelAt(t, Config{}, address)
	const prompt = "Write a Go function that adds two numbers."

	if _, err := m.Inspect(t.Context()); err != nil {
		t.Errorf("inspect: %v", err)
	}
	reply, err := m.Call(t.Context(), model.Request{System: "Be brief.", Prompt: prompt, Temperature: new(0.0)})
	if err != nil || reply.Text == "" || reply.Truncated || reply.Tokens.Input == 0 {
		t.Errorf("a draft: got %+v, %v", reply, err)
	}
	reply, err = m.Call(t.Context(), model.Request{Prompt: prompt, MaxTokens: 1})
	if err != nil || !reply.Truncated || reply.Tokens.Output != 1 {
		t.Errorf("a limit of one token: got %+v, %v", reply, err)
	}
	reply, err = m.Call(t.Context(), model.Request{Prompt: "Is 2 even?", Schema: verdictSchema, MaxTokens: 500})
	if err != nil || !reply.Truncated && !json.Valid([]byte(reply.Text)) {
		t.Errorf("structured output: got %+v, %v", reply, err)
	}
	reply, err = m.Call(t.Context(), model.Request{Prompt: prompt, ExtraBody: json.RawMessage(`{"stream":true}`)})
	if err != nil || reply.Text == "" || reply.Tokens.Input <= model.EstimateTokens(len(prompt)) {
		t.Errorf("a stream, with the server's own count: got %+v, %v", reply, err)
	}
	var crowd sync.WaitGroup
	for i := range 8 {
		crowd.Go(func() {
			extra := fmt.Appendf(nil, `{"ignore_eos":true,"stream":%t}`, i%2 == 0)
			request := model.Request{Prompt: prompt, MaxTokens: 700, ExtraBody: extra}
			if _, err := m.Call(t.Context(), request); err != nil {
				t.Errorf("replies that overflow the context together: %v", err)
			}
		})
	}
	crowd.Wait()
	if m.limiter.limit == 0 {
		t.Error("the server was never crowded; start it with -c 2048")
	}
	_, err = m.Call(t.Context(), model.Request{Prompt: strings.Repeat("word ", 40_000)})
	if got := classified(t, err); got.Class != model.Fail {
		t.Errorf("a prompt past the context: got %+v", got)
	}
}
