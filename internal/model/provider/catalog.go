// Package provider turns the names that users write, such as "claude:sonnet" or "qwen3:8b", into
// models, with their accounts and prices.
package provider

import (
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
	// Headers go to Custom alone.
	Headers map[string]string
	// Endpoints is by the provider's name.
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

// New returns a catalog. It validates nothing, so that one provider's bad settings do not block
// the others.
func New(config Config) *Catalog {
	return &Catalog{config: config, http: openai.NewHTTPClient()}
}

// Close closes the idle connections of every model.
func (c *Catalog) Close() { c.http.CloseIdleConnections() }

// Split separates PROVIDER:NAME. The provider is empty unless the text before the first colon is a
// known one, so "qwen3:8b" is a bare name.
func Split(name string) (provider, model string) {
	if prefix, rest, found := strings.Cut(name, ":"); found {
		if _, known := named(prefix); known {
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
	if listed, ok := findListing(target.Provider, target.Name); ok {
		target.rates = listed.rates
	}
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
	p, found := named(provider)
	if provider == "" {
		p, found = c.bareNameProvider()
	}
	if !found {
		return Target{}, model.Stopf(tasks.ReasonSetup, "no endpoint is set for the model %q. Set REDRAFT_BASE_URL or a provider's key, such as "+
			"OPENAI_API_KEY, or name a provider, as in claude:haiku or ollama:%s", name, name)
	}
	target, err := p.open(c, p, name)
	target.Provider = p.name
	return target, err
}

func (c *Catalog) endpoint(p row) Endpoint {
	if p.name == "" {
		return c.config.Custom
	}
	return c.config.Endpoints[p.name]
}

// bareNameProvider returns the provider of the models that are named without one.
func (c *Catalog) bareNameProvider() (row, bool) {
	if c.config.Custom.URL != "" {
		return custom, true
	}
	return first(func(p row) bool { return p.keySetting != "" && c.endpoint(p).Key != "" })
}

// DefaultWorker returns the worker's model for a user who named none.
func (c *Catalog) DefaultWorker() (name string, err error) {
	fallback, _ := first(func(p row) bool { return p.fallback })
	p, found := c.bareNameProvider()
	if !found || p.sharedKey {
		p = fallback
	}
	switch {
	case p.defaultModel != "":
		return p.name + ":" + p.defaultModel, nil
	case p.name == "":
		return "", model.Stopf(tasks.ReasonModel, "REDRAFT_BASE_URL is set, but no model. Set WORKER_MODEL to one that the server offers")
	default:
		return "", model.Stopf(tasks.ReasonModel, "%s is set, but no model. Set WORKER_MODEL to one that %s offers, or to %s:%s",
			p.keySetting, p.name, fallback.name, fallback.defaultModel)
	}
}

// Providers lists the named providers whose key, address or program this process has.
func (c *Catalog) Providers() []string {
	var names []string
	for _, p := range table {
		if _, err := p.open(c, p, "any"); err == nil {
			names = append(names, p.name)
		}
	}
	return names
}
