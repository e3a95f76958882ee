package openai

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/model"
)

// TestLlamaServer needs llama.cpp's server, with any model and a context of 32,768 tokens at most:
//
//	llama-server -m MODEL.gguf --host 127.0.0.1 -c 8192 --offline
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
	_, err = m.Call(t.Context(), model.Request{Prompt: strings.Repeat("word ", 40_000)})
	if got := classified(t, err); got.Class != model.Fail {
		t.Errorf("a prompt past the context: got %+v", got)
	}
}
