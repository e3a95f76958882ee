package provider

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/model/openai"
	"github.com/redraft/redraft/tasks"
)

// A chatAPI describes a provider that speaks OpenAI's chat completions protocol.
type chatAPI struct {
	defaultURL string
	// expandURL turns the address that users know into the base URL.
	expandURL func(address string) string
	// defaultPublisher goes before a model's name that has none, as in "openai/o3".
	defaultPublisher string
	// completionTokens, gitHub and ollama are passed on in [openai.Config].
	completionTokens, gitHub, ollama bool
}

func (api chatAPI) open(c *Catalog, provider row, name string) (Target, error) {
	endpoint := c.endpoint(provider)
	base, err := api.baseURL(provider, endpoint)
	if err != nil {
		return Target{}, err
	}
	if api.defaultPublisher != "" && !strings.Contains(name, "/") {
		name = api.defaultPublisher + "/" + name
	}
	var headers map[string]string
	if provider.name == "" {
		headers = c.config.Headers
	}
	chat := openai.New(openai.Config{
		URL: base, Key: endpoint.Key, Headers: headers, Model: name, HTTP: c.http,
		KeySetting: provider.keyHint(), URLSetting: provider.urlHint(),
		CompletionTokens: api.completionTokens, GitHub: api.gitHub, Ollama: api.ollama,
	})
	target := Target{Model: chat, Name: name, Account: endpointAccount(base, endpoint.Key, headers)}
	if usual, _ := api.baseURL(provider, Endpoint{Key: endpoint.Key}); usual == nil || *usual != *base {
		target.Address = origin(base.String())
	}
	return target, nil
}

// keyHint and urlHint are what a message tells the user to check when the key or the address seems wrong.
func (p row) keyHint() string { return cmp.Or(p.keySetting, p.urlSetting) }
func (p row) urlHint() string { return cmp.Or(p.urlSetting, "the address of "+p.name) }

// baseURL validates the endpoint and returns the URL to call. An error never quotes a value, which
// may hold a key.
func (api chatAPI) baseURL(p row, endpoint Endpoint) (*url.URL, error) {
	address := cmp.Or(endpoint.URL, api.defaultURL)
	switch {
	case p.keySetting != "" && !p.keyOptional && endpoint.Key == "":
		return nil, model.Stopf(tasks.ReasonAuth, "the provider %s needs a key. Set %s", p.name, p.keySetting)
	case strings.ContainsFunc(endpoint.Key, func(r rune) bool { return r < ' ' || r > '~' }):
		return nil, model.Stopf(tasks.ReasonAuth, "%s holds a line break or another character that no key has. Copy the key again", p.keyHint())
	case address == "":
		return nil, model.Stopf(tasks.ReasonSetup, "the provider %s needs an address. Set %s", p.name, p.urlSetting)
	}
	address = strings.TrimRight(address, "/")
	if api.expandURL != nil {
		address = api.expandURL(address)
	}
	base, err := url.Parse(address)
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, model.Stopf(tasks.ReasonSetup, "%s is not a URL. Write it as http://HOST:PORT/PATH or https://HOST/PATH", p.urlHint())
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
