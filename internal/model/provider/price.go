package provider

import (
	"regexp"
	"strings"

	"github.com/redraft/redraft/tasks"
)

// A Price is in dollars for a million tokens.
type Price struct{ Input, Output float64 }

// Of returns what tokens cost at the plain price, with no cache, tier or long prompt.
func (p Price) Of(tokens tasks.Tokens) float64 {
	return p.of(float64(tokens.Input), float64(tokens.Output))
}

func (p Price) of(input, output float64) float64 {
	const maxPrice = 1e12 // Keeps the result finite.
	return (input*min(p.Input, maxPrice) + output*min(p.Output, maxPrice)) / 1e6
}

// A listing is what a model's maker charges.
type listing struct {
	price Price
	rates rates
}

// listings are as of 2026-12-25.
var listings = map[string]listing{
	"gpt-6-luna":        {Price{0.10, 0.50}, gptRates},
	"gpt-6.1-terra":     {Price{1, 5}, gptRates},
	"gpt-6.1-sol":       {Price{2, 10}, gptRates},
	"claude-haiku-5-5":  {Price{0.10, 0.50}, claudeRates},
	"claude-sonnet-5-5": {Price{2, 10}, claudeRates},
	"claude-sonnet-5-6": {Price{2, 10}, rates{cacheDiscount: 0.95}},
	"claude-opus-5-5":   {Price{4, 20}, claudeRates},
	"claude-opus-5-6":   {Price{4, 20}, claudeRates},
}

// snapshot is the date or context size that may follow a model's name.
var snapshot = regexp.MustCompile(`(-\d{4}-?\d\d-?\d\d)?(\[\w+\])?$`)

// PriceOf returns the price of a model, named as [Target.String] shows it. It needs no credentials.
func (c *Catalog) PriceOf(shownName string) (Price, bool) {
	if price, _ := c.price(Split(shownName)); price != nil {
		return *price, true
	}
	return Price{}, false
}

// price returns nil for an unknown price, and whether the user set it.
func (c *Catalog) price(provider, name string) (price *Price, own bool) {
	short := withoutPublisher(name)
	for _, key := range []string{provider + ":" + name, provider + ":" + short, name, short} {
		if price, ok := c.config.Prices[key]; ok {
			return &price, true
		}
	}
	if p, _ := named(provider); p.free != nil && p.free(c.endpoint(p), name) {
		return &Price{}, false
	}
	if listed, ok := findListing(provider, name); ok {
		return &listed.price, false
	}
	return nil, false
}

// ollamaRunsLocally is false for Ollama's paid service, which is reached by a model's tag or by its address.
func ollamaRunsLocally(endpoint Endpoint, name string) bool {
	name = strings.ToLower(name)
	return !strings.HasSuffix(name, "-cloud") && !strings.HasSuffix(name, ":cloud") && !strings.Contains(endpoint.URL, "ollama.com")
}

func findListing(provider, name string) (listing, bool) {
	short := snapshot.ReplaceAllString(withoutPublisher(name), "")
	keys := []string{short, strings.ReplaceAll(short, ".", "-")} // OpenRouter writes claude-sonnet-5.5.
	if p, _ := named(provider); p.priceAlias != nil {
		keys = append(keys, p.priceAlias(short))
	}
	for _, key := range keys {
		if listed, ok := listings[key]; ok {
			return listed, true
		}
	}
	return listing{}, false
}

func withoutPublisher(name string) string { return name[strings.LastIndex(name, "/")+1:] }
