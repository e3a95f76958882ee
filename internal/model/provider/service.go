package provider

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

const (
	claudeProvider = "claude"
	githubProvider = "github"
	ollamaProvider = "ollama"
)

// A service is a provider that speaks OpenAI's protocol.
type service struct {
	name                   string
	keySetting, urlSetting string
	needsKey               bool
	defaultURL             string
	defaultModel           string
	// completionTokens marks a service whose reasoning models refuse max_tokens.
	completionTokens bool
	// complete turns the address that users know into the base URL.
	complete func(address string) string
}

var custom = service{keySetting: "REDRAFT_API_KEY", urlSetting: "REDRAFT_BASE_URL"}

// services is in the order in which they take bare names.
var services = []service{
	{
		name: "openai", keySetting: "OPENAI_API_KEY", needsKey: true, completionTokens: true,
		defaultURL: "https://api.openai.com/v1", defaultModel: "gpt-6-luna",
	},
	{
		name: "azure", keySetting: "AZURE_OPENAI_API_KEY", urlSetting: "AZURE_OPENAI_ENDPOINT", needsKey: true,
		completionTokens: true, complete: azureURL,
	},
	{
		name: "openrouter", keySetting: "OPENROUTER_API_KEY", needsKey: true,
		defaultURL: "https://openrouter.ai/api/v1", defaultModel: "openai/gpt-6-luna",
	},
	{
		name: "gemini", keySetting: "GEMINI_API_KEY", needsKey: true,
		defaultURL: "https://generativelanguage.googleapis.com/v1beta/openai",
	},
	{
		name: githubProvider, keySetting: "GITHUB_TOKEN", urlSetting: "GITHUB_MODELS_URL", needsKey: true,
		defaultURL: "https://models.github.ai/inference",
	},
	{
		name: ollamaProvider, keySetting: "OLLAMA_HOST", urlSetting: "OLLAMA_HOST",
		defaultURL: "localhost", complete: ollamaURL,
	},
}

func serviceNamed(name string) (service, bool) {
	for _, s := range services {
		if s.name == name {
			return s, true
		}
	}
	return service{}, false
}

// urlHint is what a message tells the user to check when the address seems wrong.
func (s service) urlHint() string { return cmp.Or(s.urlSetting, "the address of "+s.name) }

// baseURL checks that the endpoint can be called, and returns where. It never quotes a value, which
// may hold a key.
func (s service) baseURL(endpoint Endpoint) (*url.URL, error) {
	address := cmp.Or(endpoint.URL, s.defaultURL)
	switch {
	case s.needsKey && endpoint.Key == "":
		return nil, model.Stopf(tasks.ReasonAuth, "the provider %s needs a key. Set %s", s.name, s.keySetting)
	case strings.ContainsFunc(endpoint.Key, func(r rune) bool { return r < ' ' || r > '~' }):
		return nil, model.Stopf(tasks.ReasonAuth, "%s holds a line break or another character that no key has. Copy the key again", s.keySetting)
	case address == "":
		return nil, model.Stopf(tasks.ReasonSetup, "the provider %s needs an address. Set %s", s.name, s.urlSetting)
	}
	address = strings.TrimRight(address, "/")
	if s.complete != nil {
		address = s.complete(address)
	}
	base, err := url.Parse(address)
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, model.Stopf(tasks.ReasonSetup, "%s is not a URL. Write it as http://HOST:PORT/PATH or https://HOST/PATH", s.urlHint())
	}
	// Users often paste the whole address of the chat endpoint.
	base.Path, base.RawPath = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions"), ""
	return base, nil
}

// azureURL accepts the resource's endpoint, or any longer address that the portal shows for it.
func azureURL(address string) string {
	base, err := url.Parse(address)
	if err != nil {
		return address
	}
	prefix, _, _ := strings.Cut(base.Path+"/", "/openai/")
	base.Path, base.RawQuery = strings.TrimRight(prefix, "/")+"/openai/v1", ""
	return base.String()
}

// ollamaURL reads OLLAMA_HOST as Ollama's own client does: the scheme, the host and the port are all
// optional, and the address that a server listens on everywhere means this machine.
func ollamaURL(address string) string {
	hasScheme := strings.Contains(address, "://")
	if !hasScheme {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil {
		return address
	}
	host, port := base.Hostname(), base.Port()
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	if port == "" && !hasScheme {
		port = "11434"
	}
	base.Host = strings.TrimSuffix(net.JoinHostPort(host, port), ":")
	base.Path = strings.TrimSuffix(base.Path, "/v1") + "/v1"
	return base.String()
}
