package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// An event is one line of the CLI's stream-json output. Each type uses some of the fields.
type event struct {
	Type string `json:"type"`

	// These are set in an assistant event. If Error is set, the text is the CLI's and not the model's.
	Error   string `json:"error"`
	Message struct {
		ID      string `json:"id"`
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"message"`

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
}

// errorText is what a result says of its failure.
func (e *event) errorText() string { return cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype) }

// A transcript holds the parts of one run's events that Redraft uses.
type transcript struct {
	// result is nil if the run did not get that far.
	result *event
	// cause is the error field of the last assistant event.
	cause  string
	limits limits
	// began marks a run in which the model sent something, if only its thinking.
	began bool
	// texts has the text of each of the model's messages that has some.
	texts      []string
	lastTextID string
}

// parseTranscript skips the lines, events and fields that it does not know, as new versions add them.
func parseTranscript(stdout []byte) transcript {
	var t transcript
	for line := range bytes.Lines(stdout) {
		var e event
		if err := json.Unmarshal(line, &e); err != nil {
			if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); !ok || mismatch.Field == "is_error" {
				continue
			}
		}
		switch e.Type {
		case "assistant":
			t.addMessage(&e)
		case "rate_limit_event":
			t.limits = e.Limits
		case "result":
			t.result = &e
		}
	}
	return t
}

// addMessage joins the blocks of one message, which arrive as separate events.
func (t *transcript) addMessage(e *event) {
	if t.cause = e.Error; t.cause != "" {
		return
	}
	t.began = true
	for _, block := range e.Message.Content {
		switch {
		case block.Text == "":
		case len(t.texts) > 0 && e.Message.ID == t.lastTextID:
			t.texts[len(t.texts)-1] += block.Text
		default:
			t.texts, t.lastTextID = append(t.texts, block.Text), e.Message.ID
		}
	}
}

func (t transcript) text() string { return strings.Join(t.texts, "") }

// hitOutputLimit reports whether a plain answer was cut off. The CLI then asks the model to go on,
// and may report success with only the last piece as its result, which must not pass for a draft.
func (t transcript) hitOutputLimit() bool {
	r := t.result
	return r != nil && (t.cause == "max_output_tokens" || r.APIError == "max_output_tokens" || r.StopReason == "max_tokens" ||
		!r.IsError && r.Turns > 1 && len(t.texts) > 1)
}

// usage returns a reply that holds only what the run consumed.
func (t transcript) usage() model.Reply {
	if t.result == nil {
		return model.Reply{}
	}
	u := t.result.Usage
	return model.Reply{ListUSD: t.result.CostUSD, HourCacheWrite: u.CacheDetails.Hour, Tokens: tasks.Tokens{
		Input:      u.Input + u.CacheCreation + u.CacheRead,
		Cached:     u.CacheRead,
		CacheWrite: u.CacheCreation,
		Output:     u.Output,
		Reasoning:  u.OutputDetails.Thinking,
	}}
}
