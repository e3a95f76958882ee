package claude

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// An event is one line of the CLI's stream-json output. Each type uses some of the fields.
type event struct {
	Type string `json:"type"`

	// These are set in an assistant event. If Error is set, the text is the CLI's and not the model's.
	Error   string `json:"error"`
	Message struct {
		ID      string `json:"id"`
		Content []struct {
			Type string `json:"type"`
			Text string `json:"text"`
			// Name and Input are those of a tool that the model calls. IsError, in a user event, marks a call that failed.
			Name    string          `json:"name"`
			Input   json.RawMessage `json:"input"`
			IsError bool            `json:"is_error"`
		} `json:"content"`
	} `json:"message"`

	// RefusedID is set in the user event with which the CLI asks again after a refusal.
	RefusedID string `json:"refused_message_id"`

	// IsReplay marks a user event that holds the prompt as the CLI will send it.
	IsReplay bool `json:"isReplay"`

	// Set in a stream_event.
	Stream streamEvent `json:"event"`

	// Set in a rate_limit_event.
	Limits limits `json:"rate_limit_info"`

	// These are set in the result event. Subtype is "success" on many errors too.
	IsError          bool            `json:"is_error"`
	Subtype          string          `json:"subtype"`
	Result           string          `json:"result"`
	Errors           []string        `json:"errors"`
	StructuredOutput json.RawMessage `json:"structured_output"`
	StopReason       string          `json:"stop_reason"`
	TerminalReason   string          `json:"terminal_reason"`
	APIError         string          `json:"api_error"`
	APIErrorStatus   int             `json:"api_error_status"`
	Turns            int             `json:"num_turns"`
	CostUSD          *float64        `json:"total_cost_usd"`
	Usage            struct {
		Input         int64 `json:"input_tokens"`
		CacheCreation int64 `json:"cache_creation_input_tokens"`
		CacheRead     int64 `json:"cache_read_input_tokens"`
		Output        int64 `json:"output_tokens"`
		CacheDetails  struct {
			Hour int64 `json:"ephemeral_1h_input_tokens"`
		} `json:"cache_creation"`
		OutputDetails struct {
			Thinking int64 `json:"thinking_tokens"`
		} `json:"output_tokens_details"`
	} `json:"usage"`
	ModelUsage map[string]struct {
		Output int64 `json:"outputTokens"`
	} `json:"modelUsage"`
}

// errorText is what a result says of its failure.
func (e *event) errorText() string { return cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype) }

// resolvedModel is the full name of the model that wrote the most, or "" if a result names none.
func (e *event) resolvedModel() string {
	name := ""
	for _, other := range slices.Sorted(maps.Keys(e.ModelUsage)) {
		if e.ModelUsage[other].Output > e.ModelUsage[name].Output {
			name = other
		}
	}
	return name
}
