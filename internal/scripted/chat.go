package scripted

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
)

// claudeAgent is the User-Agent of [ClaudeMain].
const claudeAgent = "scripted-claude"

type chatRequest struct {
	Model          string          `json:"model"`
	Messages       []chatMessage   `json:"messages"`
	ResponseFormat *responseFormat `json:"response_format,omitempty"`
}

type responseFormat struct {
	Type string `json:"type"`
}

type chatMessage struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
}

// A content is a message's text, which a request may send as a list of parts.
type content string

// UnmarshalJSON joins the texts of the parts.
func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Text content }
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		*c += part.Text
	}
	return err
}

type chatResponse struct {
	Object  string       `json:"object,omitempty"`
	Model   string       `json:"model,omitempty"`
	Choices []chatChoice `json:"choices,omitempty"`
	Usage   chatUsage    `json:"usage,omitzero"`
	Error   chatError    `json:"error,omitzero"`
}

type chatChoice struct {
	Message chatMessage `json:"message"`
	Finish  string      `json:"finish_reason"`
}

type chatUsage struct {
	Input  int64 `json:"prompt_tokens"`
	Output int64 `json:"completion_tokens"`
	Total  int64 `json:"total_tokens"`
}

type chatError struct {
	Message string `json:"message"`
}

func (r chatRequest) call(header http.Header) Call {
	call := Call{Model: r.Model, WantsVerdict: r.ResponseFormat != nil, Claude: header.Get("User-Agent") == claudeAgent, Header: header}
	for _, message := range r.Messages {
		if message.Role == "system" {
			call.System += string(message.Content)
		} else {
			call.Prompt += string(message.Content)
		}
	}
	// Without response_format, the schema of a verdict is in the system prompt.
	call.WantsVerdict = call.WantsVerdict || strings.Contains(call.System, `"approved"`)
	return call
}

func responseTo(call Call, reply Reply) chatResponse {
	if reply.Status >= http.StatusBadRequest {
		return chatResponse{Error: chatError{cmp.Or(reply.Text, http.StatusText(reply.Status))}}
	}
	input := cmp.Or(reply.InputTokens, estimate(len(call.System)+len(call.Prompt)))
	output := cmp.Or(reply.OutputTokens, estimate(len(reply.Text)))
	return chatResponse{
		Object:  "chat.completion",
		Model:   call.Model,
		Choices: []chatChoice{{Message: chatMessage{"assistant", content(reply.Text)}, Finish: cmp.Or(reply.Finish, "stop")}},
		Usage:   chatUsage{Input: input, Output: output, Total: input + output},
	}
}

func estimate(bytes int) int64 { return int64(bytes+3) / 4 }
