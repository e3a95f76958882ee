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
	Type       string      `json:"type"`
	JSONSchema namedSchema `json:"json_schema,omitzero"`
}

type namedSchema struct {
	Name   string          `json:"name"`
	Schema json.RawMessage `json:"schema"`
}

// outputSchema is the name under which Redraft sends a task's schema.
const outputSchema = "output"

type chatMessage struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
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
	call := Call{Model: r.Model, Claude: header.Get("User-Agent") == claudeAgent, Header: header}
	for _, message := range r.Messages {
		call.Attachments = append(call.Attachments, message.Content.attachments...)
		if message.Role == "system" {
			call.System += message.Content.text
		} else {
			call.Prompt += message.Content.text
		}
	}
	if format := r.ResponseFormat; format != nil && format.JSONSchema.Name == outputSchema {
		call.Schema = format.JSONSchema.Schema
	} else {
		// Without response_format, the schema of a verdict is in the system prompt.
		call.WantsVerdict = format != nil || strings.Contains(call.System, `"approved"`)
	}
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
		Choices: []chatChoice{{Message: chatMessage{"assistant", content{text: reply.Text}}, Finish: cmp.Or(reply.Finish, "stop")}},
		Usage:   chatUsage{Input: input, Output: output, Total: input + output},
	}
}

func estimate(bytes int) int64 { return int64(bytes+3) / 4 }
