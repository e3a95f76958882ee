package scripted

import (
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"time"
)

// The stand-in's list price, in dollars a token.
const inputPrice, outputPrice = 2e-6, 10e-6

// An event is one line of the CLI's stream-json output.
type event struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype,omitempty"`

	Message *assistantMessage `json:"message,omitempty"`
	Error   string            `json:"error,omitempty"`
	Limits  *limitInfo        `json:"rate_limit_info,omitempty"`
	*result
}

type assistantMessage struct {
	ID      string      `json:"id"`
	Role    string      `json:"role"`
	Content []textBlock `json:"content"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type limitInfo struct {
	Status   string `json:"status"`
	ResetsAt int64  `json:"resetsAt"`
	Type     string `json:"rateLimitType"`
}

type result struct {
	IsError          bool            `json:"is_error"`
	Text             string          `json:"result"`
	StructuredOutput json.RawMessage `json:"structured_output,omitempty"`
	StopReason       string          `json:"stop_reason"`
	APIError         string          `json:"api_error,omitempty"`
	APIErrorStatus   int             `json:"api_error_status,omitempty"`
	CostUSD          float64         `json:"total_cost_usd"`
	Usage            struct {
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
	} `json:"usage"`
}

// causes are the CLI's names for HTTP statuses. Any other is a server_error.
var causes = map[int]string{
	http.StatusBadRequest:            "invalid_request",
	http.StatusUnauthorized:          "authentication_failed",
	http.StatusPaymentRequired:       "billing_error",
	http.StatusNotFound:              "model_not_found",
	http.StatusRequestEntityTooLarge: "invalid_request",
	http.StatusTooManyRequests:       "rate_limit",
}

func answer(reply chatResponse, structured bool) []event {
	choice := reply.Choices[0]
	text := choice.Message.Content.text
	r := &result{Text: text, StopReason: "end_turn"}
	r.Usage.Input, r.Usage.Output = reply.Usage.Input, reply.Usage.Output
	r.CostUSD = float64(r.Usage.Input)*inputPrice + float64(r.Usage.Output)*outputPrice

	events := []event{assistant(text, "")}
	switch {
	case choice.Finish == "length":
		r.IsError, r.APIError, r.Text = true, "max_output_tokens", "The reply passed the output limit"
		events = append(events, assistant(r.Text, r.APIError))
	case choice.Finish == "content_filter":
		r.IsError, r.StopReason, r.Text = true, "refusal", "The model refused"
	case structured && json.Valid([]byte(text)):
		r.StructuredOutput, r.StopReason = json.RawMessage(text), "tool_use"
	}
	return append(events, event{Type: "result", Subtype: "success", result: r})
}

func failure(status int, header http.Header, message string) []event {
	cause, known := causes[status]
	if !known {
		cause = "server_error"
	}
	r := &result{IsError: true, Text: message, StopReason: "stop_sequence", APIErrorStatus: status}
	var events []event
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 64); err == nil && status == http.StatusTooManyRequests {
		r.APIError = "usage_limit_reached"
		events = append(events, event{Type: "rate_limit_event", Limits: &limitInfo{"rejected", time.Now().Unix() + seconds, "five_hour"}})
	}
	return append(events, assistant(message, cause), event{Type: "result", Subtype: "success", result: r})
}

func assistant(text, cause string) event {
	return event{Type: "assistant", Error: cause, Message: &assistantMessage{"scripted", "assistant", []textBlock{{"text", text}}}}
}

// printEvents prints a run that ends with its result, and returns the exit code.
func printEvents(stdout io.Writer, events []event) int {
	encoder := json.NewEncoder(stdout)
	for _, e := range append([]event{{Type: "system", Subtype: "init"}}, events...) {
		if encoder.Encode(e) != nil || e.result != nil && e.IsError {
			return 1
		}
	}
	return 0
}
