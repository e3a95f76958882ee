package openai

import (
	"regexp"
	"strings"

	goopenai "github.com/sashabaranov/go-openai"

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

// A partedMessage has its content as a list, in which a part can end a cached prefix.
type partedMessage struct {
	Role    string     `json:"role"`
	Content []textPart `json:"content"`
}

type textPart struct {
	Type       string    `json:"type"`
	Text       string    `json:"text"`
	Breakpoint cacheMode `json:"prompt_cache_breakpoint,omitzero"`
}

// controlsCache reports whether to ask for the explicit mode, in which only a breakpoint writes to the cache.
func (d dialect) controlsCache(request model.Request) bool {
	return d.explicitCache && len(request.System)+len(request.Prompt)+len(request.Schema) >= minCachedTokens
}

// markCache returns the request's messages with a breakpoint after what is shared, or nil if none is to be set.
func (d dialect) markCache(request model.Request, messages []goopenai.ChatCompletionMessage) []partedMessage {
	if !request.Cache || !d.explicitCache || len(request.System)+request.Shared < minMarkedBytes {
		return nil
	}
	var marked []partedMessage
	for _, message := range messages {
		marked = append(marked, partedMessage{message.Role, []textPart{{Type: "text", Text: message.Content}}})
	}
	_, own := request.Split()
	user := &marked[len(marked)-1]
	// The user's message begins with the system prompt if the model takes no system role.
	if shared := strings.TrimSuffix(user.Content[0].Text, own); shared != "" {
		user.Content = []textPart{{"text", shared, explicit}, {Type: "text", Text: own}}
	} else {
		marked[0].Content[0].Breakpoint = explicit
	}
	return marked
}
