package provider

import (
	"regexp"
	"strings"

	"github.com/redraft/redraft/tasks"
)

// A Price is in dollars for a million tokens.
type Price struct{ Input, Output float64 }

// Of returns what tokens cost. It counts cached ones in full, so that a budget errs on the safe side.
func (p Price) Of(tokens tasks.Tokens) float64 {
	const maxPrice = 1e12 // Keeps the result finite.
	return (float64(tokens.Input)*min(p.Input, maxPrice) + float64(tokens.Output)*min(p.Output, maxPrice)) / 1e6
}

// listPrices are as of 2026-12-25.
var listPrices = map[string]Price{
	"gpt-6-luna":        {0.10, 0.50},
	"gpt-6.1-terra":     {1, 5},
	"gpt-6.1-sol":       {2, 10},
	"claude-haiku-5-5":  {0.10, 0.50},
	"claude-sonnet-5-5": {2, 10},
	"claude-opus-5-5":   {4, 20},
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
	short := name[strings.LastIndex(name, "/")+1:] // Without its publisher.
	for _, key := range []string{provider + ":" + name, provider + ":" + short, name, short} {
		if price, ok := c.config.Prices[key]; ok {
			return &price, true
		}
	}
	p, _ := named(provider)
	if p.free {
		return &Price{}, false
	}
	short = snapshot.ReplaceAllString(short, "")
	keys := []string{short, strings.ReplaceAll(short, ".", "-")} // OpenRouter writes claude-sonnet-5.5.
	if p.priceAlias != nil {
		keys = append(keys, p.priceAlias(short))
	}
	for _, key := range keys {
		if price, ok := listPrices[key]; ok {
			return &price, false
		}
	}
	return nil, false
}
