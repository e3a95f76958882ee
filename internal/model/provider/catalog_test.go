package provider

import (
	"context"
	"errors"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/model/claude"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

// catalog never looks for claude on PATH. Unless the config names a program, there is none.
func catalog(t *testing.T, config Config) *Catalog {
	t.Helper()
	if config.Claude.Bin == "" {
		config.Claude.Bin = filepath.Join(t.TempDir(), "missing")
	}
	c := New(config)
	t.Cleanup(c.Close)
	return c
}

// someProgram passes for claude in tests that do not run it.
func someProgram(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func keys(providers ...string) Config {
	config := Config{Endpoints: map[string]Endpoint{}}
	for _, name := range providers {
		config.Endpoints[name] = Endpoint{Key: "made-up", URL: "http://127.0.0.1/" + name}
	}
	return config
}

func resolve(t *testing.T, config Config, name string) Target {
	t.Helper()
	target, err := catalog(t, config).Resolve(name)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func TestSplit(t *testing.T) {
	t.Parallel()
	for name, want := range map[string][2]string{
		"qwen3:8b": {"", "qwen3:8b"}, "ollama:qwen3:8b": {"ollama", "qwen3:8b"}, "claude:opus": {"claude", "opus"},
		"openai/o3": {"", "openai/o3"}, "claude": {"", "claude"}, ":x": {"", ":x"},
	} {
		if provider, model := Split(name); [2]string{provider, model} != want {
			t.Errorf("%s: got %q, %q", name, provider, model)
		}
	}
}

func TestNamesFindTheirProvider(t *testing.T) {
	t.Parallel()
	withCustom := keys("openai")
	withCustom.Custom.URL = "http://127.0.0.1/v1"
	for _, c := range []struct {
		config     Config
		name, want string
	}{
		{withCustom, "small", "small"},
		{withCustom, "openai:small", "openai:small"},
		{keys("github", "gemini", "azure", "openai"), "m", "openai:m"},
		{keys("github", "gemini", "openrouter", "ollama"), "m", "openrouter:m"},
		{keys("github"), "o3", "github:openai/o3"},
		{keys("github"), "meta/llama", "github:meta/llama"},
		{Config{}, "ollama:qwen3:8b", "ollama:qwen3:8b"},
	} {
		if got := resolve(t, c.config, c.name).String(); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestErrorsNameTheSetting(t *testing.T) {
	t.Parallel()
	c := catalog(t, Config{Endpoints: map[string]Endpoint{"ollama": {URL: "ftp://host"}}})
	broken := catalog(t, Config{Endpoints: map[string]Endpoint{"azure": {Key: "k"}, "gemini": {Key: "hush\nhush"}}})
	for _, want := range []struct {
		catalog    *Catalog
		name, says string
	}{
		{c, "small", "REDRAFT_BASE_URL"},
		{c, "openai:m", "OPENAI_API_KEY"},
		{c, "claude:sonnet", "REDRAFT_CLAUDE_BIN"},
		{c, "ollama:m", "OLLAMA_HOST"},
		{c, "openai:", "PROVIDER:NAME"},
		{broken, "azure:m", "AZURE_OPENAI_ENDPOINT"},
		{broken, "gemini:m", "GEMINI_API_KEY"},
	} {
		_, err := want.catalog.Resolve(want.name)
		got, ok := errors.AsType[*model.Error](err)
		if !ok || got.Class != model.Stop || got.Code == "" || !strings.Contains(got.Message, want.says) || strings.Contains(got.Message, "hush") {
			t.Errorf("%s: got %+v, want a stop that names %s", want.name, err, want.says)
		}
	}
}

func TestBaseURLs(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"openai", "", "https://api.openai.com/v1"},
		{"github", "http://host/inference/chat/completions/", "http://host/inference"},
		{"azure", "https://r.example/", "https://r.example/openai/v1"},
		{"azure", "https://r.example/openai/v1/", "https://r.example/openai/v1"},
		{"azure", "https://r.example/openai/deployments/d/chat/completions?api-version=1", "https://r.example/openai/v1"},
		{"ollama", "", "http://localhost:11434/v1"},
		{"ollama", "0.0.0.0", "http://localhost:11434/v1"},
		{"ollama", ":9000", "http://localhost:9000/v1"},
		{"ollama", "[::1]", "http://[::1]:11434/v1"},
		{"ollama", "https://gpu.example/v1/", "https://gpu.example/v1"},
	} {
		// The account is a hash of the whole base URL and the key.
		got := resolve(t, Config{Endpoints: map[string]Endpoint{c[0]: {c[1], "k"}}}, c[0]+":m").Account
		if want, err := url.Parse(c[2]); err != nil || got != endpointAccount(want, "k", nil) {
			t.Errorf("%s %q: got the account %s, want that of %s", c[0], c[1], got, c[2])
		}
	}
}

func TestDefaultWorker(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		config Config
		want   string
	}{
		{Config{}, "claude:haiku"},
		{keys("github", "ollama"), "claude:haiku"},
		{keys("openai", "azure"), "openai:gpt-6-luna"},
		{keys("openrouter", "gemini"), "openrouter:openai/gpt-6-luna"},
		{keys("gemini"), ""},
		{Config{Custom: Endpoint{URL: "http://127.0.0.1"}}, ""},
	} {
		got, err := catalog(t, c.config).DefaultWorker()
		if asks := err != nil && strings.Contains(err.Error(), "WORKER_MODEL"); got != c.want || asks != (c.want == "") {
			t.Errorf("%+v: got %q, %v, want %q", c.config, got, err, c.want)
		}
	}
}

func TestProviders(t *testing.T) {
	t.Parallel()
	config := keys("gemini")
	if diff := cmp.Diff([]string{"gemini", "ollama"}, catalog(t, config).Providers()); diff != "" {
		t.Error(diff)
	}
	config.Claude.Bin = someProgram(t)
	if diff := cmp.Diff([]string{"gemini", "ollama", "claude"}, catalog(t, config).Providers()); diff != "" {
		t.Error(diff)
	}
}

func TestAccounts(t *testing.T) {
	t.Parallel()
	custom := func(url, key, name string) string {
		return resolve(t, Config{Custom: Endpoint{url, key}}, name).Account
	}
	cli := func(env, name string) string {
		return resolve(t, Config{Claude: claude.Config{Bin: someProgram(t), Env: []string{env}}}, name).Account
	}
	if custom("http://a/v1", "hush", "small") != custom("http://a/v1/", "hush", "large") || cli("A=1", "claude:haiku") != cli("A=1", "claude:opus") {
		t.Error("two models of one account differ")
	}
	seen := map[string]bool{}
	for _, account := range []string{
		custom("http://a/v1", "hush1", "m"), custom("http://a/v1", "hush2", "m"), custom("http://b/v1", "hush1", "m"),
		custom("http://me:hush@a/hush?key=hush", "", "m"),
		cli("CLAUDE_CONFIG_DIR=/a", "claude:m"), cli("CLAUDE_CONFIG_DIR=/b", "claude:m"),
		cli("CLAUDE_CODE_OAUTH_TOKEN=hush1", "claude:m"), cli("CLAUDE_CODE_OAUTH_TOKEN=hush2", "claude:m"),
	} {
		if seen[account] || strings.Contains(account, "hush") {
			t.Errorf("%s is shared or shows a secret", account)
		}
		seen[account] = true
	}
}

func TestPrices(t *testing.T) {
	t.Parallel()
	c := catalog(t, Config{Prices: map[string]Price{"o3": {1, 2}, "azure:o3": {3, 4}, "qwen3:8b": {5, 6}}})
	for name, want := range map[string]Price{
		"github:openai/o3": {1, 2}, "azure:o3": {3, 4}, "qwen3:8b": {5, 6}, "ollama:qwen3:8b": {5, 6}, "ollama:other": {},
		"openrouter:openai/gpt-6-luna": {0.1, 0.5}, "openai:gpt-6.1-sol-2026-11-03": {2, 10},
		"claude:sonnet": {2, 10}, "claude:opus[1m]": {4, 20}, "openrouter:anthropic/claude-haiku-5.5": {0.1, 0.5},
	} {
		if got, known := c.PriceOf(name); !known || got != want {
			t.Errorf("%s: got %v, %v, want %v", name, got, known, want)
		}
	}
	for _, name := range []string{"small", "sonnet", "openai:gpt-6-luna-pro"} {
		if got, known := c.PriceOf(name); known {
			t.Errorf("%s: got %v, want no price", name, got)
		}
	}
}

func TestCost(t *testing.T) {
	t.Parallel()
	config := keys("openai")
	config.Prices = map[string]Price{"mine": {1, 10}}
	for _, c := range []struct {
		name     string
		reported *float64
		want     float64
	}{
		{"mine", nil, 0.2}, {"mine", new(7.0), 0.2}, {"gpt-6-luna", nil, 0.015}, {"gpt-6-luna", new(7.0), 7}, {"new", new(7.0), 7}, {"new", nil, 0},
	} {
		got, known := resolve(t, config, c.name).Cost(model.Reply{ListUSD: c.reported, Tokens: tasks.Tokens{Input: 100_000, Output: 10_000}})
		if math.Abs(got-c.want) > 1e-12 || known != (c.want > 0) {
			t.Errorf("%+v: got %v, %v", c, got, known)
		}
	}
}

func TestEachEndpointGetsOnlyItsOwnKey(t *testing.T) {
	t.Parallel()
	server, err := scripted.Start(func(_ context.Context, call scripted.Call) scripted.Reply {
		return scripted.Reply{Text: call.Model + "," + call.Header.Get("Authorization")}
	})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	c := catalog(t, Config{Custom: Endpoint{URL: server.URL}, Endpoints: map[string]Endpoint{"github": {server.URL, "token"}}})
	for name, want := range map[string]string{"small": "small,", "github:o3": "openai/o3,Bearer token"} {
		target, err := c.Resolve(name)
		if err != nil {
			t.Fatal(err)
		}
		if reply, err := target.Call(t.Context(), model.Request{}); err != nil || reply.Text != want {
			t.Errorf("%s: got %q, %v, want %q", name, reply.Text, err, want)
		}
		if again, _ := c.Resolve(name); again.Model != target.Model {
			t.Errorf("%s was built twice", name)
		}
		if _, err := target.Inspect(t.Context()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
