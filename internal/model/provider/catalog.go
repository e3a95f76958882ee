// Package provider turns the names that users write, such as "claude:sonnet" or "qwen3:8b", into
// models, with their accounts and prices.
package provider

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/model/claude"
	"github.com/redraft/redraft/internal/model/openai"
	"github.com/redraft/redraft/tasks"
)

// Config holds the endpoints and credentials of one process.
type Config struct {
	// Custom is any OpenAI-compatible server. It takes every name that has no provider.
	Custom Endpoint
	// Endpoints is by provider: openai, azure, openrouter, gemini, ollama or github.
	Endpoints map[string]Endpoint
	// Prices is by model name, with or without its provider. It overrides every other source.
	Prices map[string]Price
	Claude claude.Config
}

// An Endpoint is a server and its key. An empty URL means the provider's default.
type Endpoint struct{ URL, Key string }

// A Catalog resolves names. It is safe for concurrent use.
type Catalog struct {
	config Config
	http   *http.Client
	// targets maps each name to its Target, so that what a model has learned of its server is kept.
	targets sync.Map
}

// New returns a catalog. It checks nothing: a fault in a provider's settings matters only to those
// who use that provider.
func New(config Config) *Catalog {
	return &Catalog{config: config, http: openai.NewHTTPClient()}
}

// Close closes the idle connections of every model.
func (c *Catalog) Close() { c.http.CloseIdleConnections() }

// Split separates PROVIDER:NAME. The provider is empty unless the text before the first colon is a
// known one, so "qwen3:8b" is a bare name.
func Split(name string) (provider, model string) {
	if prefix, rest, found := strings.Cut(name, ":"); found {
		if _, known := serviceNamed(prefix); known || prefix == claudeProvider {
			return prefix, rest
		}
	}
	return "", name
}

// Resolve returns the model that a name stands for, without a request or a process. An error is a
// [*model.Error] of class Stop that names the setting to fix; it is not cached.
func (c *Catalog) Resolve(name string) (Target, error) {
	if known, ok := c.targets.Load(name); ok {
		return known.(Target), nil
	}
	target, err := c.build(name)
	if err != nil {
		return Target{}, err
	}
	target.Price, target.ownPrice = c.price(target.Provider, target.Name)
	known, _ := c.targets.LoadOrStore(name, target)
	return known.(Target), nil
}

func (c *Catalog) build(fullName string) (Target, error) {
	provider, name := Split(fullName)
	if strings.TrimSpace(name) == "" {
		problem := model.Stopf(tasks.ReasonModel, "%q names no model. Write NAME or PROVIDER:NAME, such as claude:sonnet", fullName)
		problem.ModelOnly = true
		return Target{}, problem
	}
	if provider == claudeProvider {
		return c.claudeTarget(name)
	}
	service, found := serviceNamed(provider)
	if provider == "" {
		service, found = c.defaultService()
	}
	if !found {
		return Target{}, model.Stopf(tasks.ReasonSetup, "no endpoint is set for the model %q. Set REDRAFT_BASE_URL or a provider's key, such as "+
			"OPENAI_API_KEY, or name a provider, as in claude:haiku or ollama:%s", name, name)
	}
	return c.serviceTarget(service, name)
}

func (c *Catalog) claudeTarget(name string) (Target, error) {
	cli, err := claude.New(c.config.Claude, name)
	if err != nil {
		return Target{}, err
	}
	place, credential := cli.Login()
	return Target{
		Model: cli, Provider: claudeProvider, Name: name,
		Account: account("claude@"+place, credential), Subscription: !c.config.Claude.UseAPI,
	}, nil
}

func (c *Catalog) serviceTarget(s service, name string) (Target, error) {
	endpoint := c.endpoint(s)
	base, err := s.baseURL(endpoint)
	if err != nil {
		return Target{}, err
	}
	if s.name == githubProvider && !strings.Contains(name, "/") {
		name = "openai/" + name
	}
	chat := openai.New(openai.Config{
		URL: base, Key: endpoint.Key, Model: name, HTTP: c.http,
		KeySetting: s.keySetting, URLSetting: s.urlHint(),
		CompletionTokens: s.completionTokens, GitHub: s.name == githubProvider,
	})
	return Target{Model: chat, Provider: s.name, Name: name, Account: endpointAccount(base, endpoint.Key)}, nil
}

func (c *Catalog) endpoint(s service) Endpoint {
	if s.name == "" {
		return c.config.Custom
	}
	return c.config.Endpoints[s.name]
}

// defaultService returns the service that takes bare names.
func (c *Catalog) defaultService() (service, bool) {
	if c.config.Custom.URL != "" {
		return custom, true
	}
	for _, s := range services {
		if s.needsKey && c.endpoint(s).Key != "" {
			return s, true
		}
	}
	return service{}, false
}

// DefaultWorker returns the worker's model for a user who named none.
func (c *Catalog) DefaultWorker() (name string, err error) {
	s, found := c.defaultService()
	switch {
	case !found || s.name == githubProvider: // GITHUB_TOKEN is usually set for other tools.
		return "claude:haiku", nil
	case s.defaultModel != "":
		return s.name + ":" + s.defaultModel, nil
	case s.name == "":
		return "", model.Stopf(tasks.ReasonModel, "REDRAFT_BASE_URL is set, but no model. Set WORKER_MODEL to one that the server offers")
	default:
		return "", model.Stopf(tasks.ReasonModel, "%s is set, but no model. Set WORKER_MODEL to one that %s offers, or to claude:haiku", s.keySetting, s.name)
	}
}

// Providers lists the named providers that this process has what it needs for. Ollama needs nothing.
func (c *Catalog) Providers() []string {
	var names []string
	for _, s := range services {
		if _, err := s.baseURL(c.endpoint(s)); err == nil {
			names = append(names, s.name)
		}
	}
	if _, err := c.Resolve("claude:sonnet"); err == nil {
		names = append(names, claudeProvider)
	}
	return names
}

// Inspect makes the checks of a resolved target that cost nothing.
func (c *Catalog) Inspect(ctx context.Context, target Target) (model.Inspection, error) {
	inspector, ok := target.Model.(interface {
		Inspect(context.Context) (model.Inspection, error)
	})
	if !ok {
		return model.Inspection{}, fmt.Errorf("the model %s did not come from a catalog", target)
	}
	return inspector.Inspect(ctx)
}
