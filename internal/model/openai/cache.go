package openai

import (
	"regexp"
	"strings"

	"github.com/redraft/redraft/internal/model"
)

const (
	// minCachedTokens is the shortest prefix that OpenAI caches. A token is at least one byte.
	minCachedTokens = 1024
	// minMarkedBytes is that many tokens of dense text. A breakpoint after fewer tokens is ignored.
	minMarkedBytes = 3 * minCachedTokens
)

// cachingSeries matches GPT-5.6 and later, which charge for a cache write on every prompt unless told not to.
var cachingSeries = regexp.MustCompile(`(?i)(^|/)gpt-(5\.([6-9]|\d\d)|[6-9])`)

type cacheMode struct {
	Mode string `json:"mode"`
}

var explicit = cacheMode{"explicit"}

// controlsCache reports whether to ask for the explicit mode, in which only a breakpoint writes to the cache.
func (d dialect) controlsCache(request model.Request) bool {
	return d.explicitCache && len(request.System)+len(request.Prompt)+len(request.Schema) >= minCachedTokens
}

// marksCache reports whether the request gets a breakpoint.
func (d dialect) marksCache(request model.Request) bool {
	return request.Cache && d.explicitCache && len(request.System)+request.Shared >= minMarkedBytes
}

// markCache sets a breakpoint after what is shared, in messages of one part each.
func markCache(request model.Request, messages []partedMessage) {
	_, own := request.Split()
	user := &messages[len(messages)-1]
	// The user's message begins with the system prompt if the model takes no system role.
	shared := strings.TrimSuffix(user.Content[0].Text, own)
	if shared == "" {
		messages[0].Content[0].Breakpoint = explicit
		return
	}
	user.Content = []part{{Type: "text", Text: shared, Breakpoint: explicit}}
	if own != "" {
		user.Content = append(user.Content, part{Type: "text", Text: own})
	}
}
