package main

import (
	"encoding/json"
	"sync"
)

const (
	bytesPerToken   = 4
	minCachedTokens = 1024
)

func tokens(text string) int { return (len(text) + bytesPerToken - 1) / bytesPerToken }

// A chatRequest is the parts of a request that decide what is billed and cached.
type chatRequest struct {
	Model    string
	Messages []struct{ Content parts }
	Schema   json.RawMessage       `json:"response_format"`
	Cache    struct{ Mode string } `json:"prompt_cache_options"`
}

type part struct {
	Text       string
	Breakpoint json.RawMessage `json:"prompt_cache_breakpoint"`
}

type parts []part

// UnmarshalJSON takes a plain string for one part.
func (p *parts) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]part)(p))
	}
	*p = parts{{}}
	return json.Unmarshal(data, &(*p)[0].Text)
}

// prompt returns all the input, and the prefixes of it that may be cached, shortest first. These end at a
// breakpoint or, unless the mode is explicit, with a message.
func (r chatRequest) prompt() (text string, prefixes []string) {
	text = string(r.Schema)
	for _, message := range r.Messages {
		for i, part := range message.Content {
			text += part.Text
			implicit := r.Cache.Mode != "explicit" && i == len(message.Content)-1
			if (implicit || part.Breakpoint != nil) && tokens(text) >= minCachedTokens {
				prefixes = append(prefixes, text)
			}
		}
	}
	return text, prefixes
}

// A promptCache holds each model's prefixes. One can be read only once a call that wrote it has been answered.
type promptCache struct{ kept sync.Map }

type cacheKey struct{ model, prefix string }

// look returns how many tokens a call reads from the cache, and how many it writes.
func (c *promptCache) look(model string, prefixes []string) (read, written int) {
	for _, prefix := range prefixes {
		if _, ok := c.kept.Load(cacheKey{model, prefix}); ok {
			read = tokens(prefix)
		}
		written = tokens(prefix) - read
	}
	return read, written
}

func (c *promptCache) keep(model string, prefixes []string) {
	for _, prefix := range prefixes {
		c.kept.Store(cacheKey{model, prefix}, true)
	}
}
