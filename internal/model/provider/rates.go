package provider

import "github.com/redraft/redraft/internal/model"

// These multiply a price, and are the same at every provider that has such a thing.
const (
	cacheWriteRate     = 1.25
	hourCacheWriteRate = 2.0
	longInputRate      = 2.0
	longOutputRate     = 1.5
	flexRate           = 0.5
)

// rates are the terms that differ between models. The zero value is for a model whose terms are
// unknown: it counts cached input in full, so that a budget errs on the safe side.
type rates struct {
	// cacheDiscount is the share of the price that is taken off for input read from a cache.
	cacheDiscount float64
	// longAbove is the most input that a call may have at the plain price. Zero means any amount.
	longAbove int64
}

var (
	gptRates    = rates{cacheDiscount: 0.9, longAbove: 272_000}
	claudeRates = rates{cacheDiscount: 0.9}
)

// CacheDiscount returns the share of the price that is taken off for input read from a cache. The model is
// named as [Target.String] shows it.
func CacheDiscount(shownName string) float64 {
	listed, _ := findListing(Split(shownName))
	return listed.rates.cacheDiscount
}

// cost returns what one call cost.
func (r rates) cost(price Price, reply model.Reply) float64 {
	tokens := reply.Tokens
	input := float64(tokens.Input-tokens.Cached-tokens.CacheWrite) +
		float64(tokens.Cached)*(1-r.cacheDiscount) +
		float64(tokens.CacheWrite-reply.HourCacheWrite)*cacheWriteRate +
		float64(reply.HourCacheWrite)*hourCacheWriteRate
	output := float64(tokens.Output)
	if r.longAbove > 0 && tokens.Input > r.longAbove {
		input, output = input*longInputRate, output*longOutputRate
	}
	if reply.Flex {
		input, output = input*flexRate, output*flexRate
	}
	return price.of(input, output)
}
