package openai

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"

	goopenai "github.com/sashabaranov/go-openai"

	"github.com/redraft/redraft/internal/model"
)

// The two names of the output limit.
const (
	maxTokens           = "max_tokens"
	maxCompletionTokens = "max_completion_tokens"
)

// A dialect is what one model accepts, as far as its refusals have shown.
type dialect struct {
	noTemperature bool
	noEffort      bool
	noSystemRole  bool
	// explicitCache marks a model that caches only up to a breakpoint when told so.
	explicitCache bool
	format        format
	// stream is set once a silent connection was cut. noStream and noStreamUsage are refusals.
	stream, noStream, noStreamUsage bool
	// routesByParameters marks OpenRouter, which must be told to choose a provider that honours a schema.
	routesByParameters bool
	// limitNames are the names of the output limit that were not refused, the likelier first.
	limitNames []string
	// affordable is the longest reply that the account's credit covers, or zero if none is known.
	// It lapses, so that new credit lifts it.
	affordable      int
	affordableUntil time.Time
}

var (
	oSeries   = regexp.MustCompile(`(?i)(^|/)o\d+(-|$)`)
	gptSeries = regexp.MustCompile(`(?i)(^|/)gpt-[5-9]`)
)

// firstDialect guesses from the name. A wrong guess at the limit's name may never be corrected,
// since Ollama ignores max_completion_tokens silently, so max_tokens comes first when in doubt.
func firstDialect(config Config) dialect {
	d := dialect{
		noTemperature: oSeries.MatchString(config.Model),
		explicitCache: cachingSeries.MatchString(config.Model),
		limitNames:    []string{maxTokens, maxCompletionTokens},

		routesByParameters: strings.HasSuffix("."+config.URL.Hostname(), ".openrouter.ai"),
	}
	if config.CompletionTokens || d.noTemperature || gptSeries.MatchString(config.Model) {
		d.limitNames = []string{maxCompletionTokens, maxTokens}
	}
	return d
}

// parameters are added to the request outside go-openai, which drops a temperature of 0 and refuses other
// parameters by model name.
type parameters struct {
	Temperature         *float64               `json:"temperature,omitempty"`
	MaxTokens           int                    `json:"max_tokens,omitempty"`
	MaxCompletionTokens int                    `json:"max_completion_tokens,omitempty"`
	ReasoningEffort     string                 `json:"reasoning_effort,omitempty"`
	CacheOptions        cacheMode              `json:"prompt_cache_options,omitzero"`
	Stream              bool                   `json:"stream,omitempty"`
	StreamOptions       goopenai.StreamOptions `json:"stream_options,omitzero"`
	Provider            routing                `json:"provider,omitzero"`
}

type routing struct {
	RequireParameters bool `json:"require_parameters"`
}

// compose returns the library's request, and a JSON object of the parameters to add to it.
func (d dialect) compose(name string, request model.Request) (goopenai.ChatCompletionRequest, []byte) {
	chat := goopenai.ChatCompletionRequest{
		Model:          name,
		Messages:       d.messages(request),
		ResponseFormat: d.responseFormat(request),
	}
	sent := d.parameters(request)
	if sent == (parameters{}) {
		return chat, nil
	}
	extra, _ := json.Marshal(sent) // Only a temperature that is not finite fails, and is not sent.
	return chat, extra
}

func (d dialect) parameters(request model.Request) parameters {
	p := parameters{Stream: d.stream && !d.noStream}
	p.StreamOptions.IncludeUsage = p.Stream && !d.noStreamUsage
	p.Provider.RequireParameters = d.routesByParameters && d.responseFormat(request) != nil
	if !d.noTemperature {
		p.Temperature = request.Temperature
	}
	if !d.noEffort {
		p.ReasoningEffort = request.ReasoningEffort
	}
	if d.controlsCache(request) {
		p.CacheOptions = explicit
	}
	if len(d.limitNames) > 0 && d.limitNames[0] == maxTokens {
		p.MaxTokens = d.limit(request)
	} else {
		p.MaxCompletionTokens = d.limit(request)
	}
	return p
}

// limit returns the output limit to send, or zero for none.
func (d dialect) limit(request model.Request) int {
	switch {
	case len(d.limitNames) == 0:
		return 0
	case d.creditBinds(request):
		return d.affordable
	default:
		return request.MaxTokens
	}
}

// creditBinds reports whether the account's credit, rather than the task, limits the reply.
func (d dialect) creditBinds(request model.Request) bool {
	return d.affordable > 0 && (request.MaxTokens == 0 || d.affordable < request.MaxTokens)
}

func (d dialect) messages(request model.Request) []goopenai.ChatCompletionMessage {
	system, prompt := request.System, request.Prompt
	if request.WantsVerdict() {
		// Also beside response_format: some servers ignore it, and others enforce it without
		// showing the model the schema.
		system = strings.TrimLeft(system+"\n\nReply with one JSON object that fits this schema, and nothing else:\n", "\n") +
			string(request.Schema)
	}
	if system != "" && d.noSystemRole {
		system, prompt = "", system+"\n\n"+prompt
	}
	if prompt == "" {
		prompt = " " // The library leaves empty content out, which servers refuse.
	}
	user := goopenai.ChatCompletionMessage{Role: goopenai.ChatMessageRoleUser, Content: prompt}
	if system == "" {
		return []goopenai.ChatCompletionMessage{user}
	}
	return []goopenai.ChatCompletionMessage{{Role: goopenai.ChatMessageRoleSystem, Content: system}, user}
}
