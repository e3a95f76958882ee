package taskfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
)

// requestFields maps the parameters of a request that carry over to a task's fields.
var requestFields = map[string]string{
	"model":                 "model",
	"temperature":           "temperature",
	"max_tokens":            "max_tokens",
	"max_completion_tokens": "max_tokens",
	"max_output_tokens":     "max_tokens",
	"reasoning_effort":      "reasoning_effort",
}

// unsupported are the parameters without which a request would mean something else.
var unsupported = []string{"tools", "functions", "audio", "n", "previous_response_id", "conversation", "prompt"}

// isRequest recognises a line of an OpenAI Batch API file.
func isRequest(entry *value) bool {
	return entry.has("body") && (entry.has("custom_id") || entry.has("url")) && !entry.has("task")
}

// requestTask rewrites a Chat Completions or Responses request as a task's fields. What would
// change the meaning of the request if it were dropped is an error; the rest gets a note. The format
// of the reply is asked for in words, which every worker understands.
func requestTask(request *value, src *source) (*value, error) {
	if url := request.get("url"); !url.unset() && !strings.HasSuffix(url.text, "/chat/completions") && !strings.HasSuffix(url.text, "/responses") {
		return nil, url.wrap(fmt.Errorf("%s is not a task; only /v1/chat/completions and /v1/responses are", url.describe()))
	}
	task := &value{kind: kindObject, line: request.line}
	set := func(field string, from member) {
		task.members = append(task.members, member{field, from.line, from.value})
	}
	for _, m := range request.members {
		if m.key == "custom_id" {
			set("name", m)
		} else if !slices.Contains([]string{"method", "url", "body"}, m.key) {
			src.notef("ignored %s in the Batch API requests", spec.Quote(m.key))
		}
	}

	var chat conversation
	for _, m := range request.get("body").members {
		var err error
		switch field := requestFields[m.key]; {
		case m.unset(), m.key == "n" && m.text == "1":
		case field != "":
			set(field, m)
		case m.key == "reasoning":
			set("reasoning_effort", m.get("effort"))
		case m.key == "instructions":
			err = chat.add("system", m.value)
		case m.key == "input" && m.kind == kindText:
			err = chat.add("user", m.value)
		case m.key == "messages", m.key == "input":
			err = chat.addAll(m.value)
		case formatRequest(m) != "":
			chat.format = formatRequest(m)
			src.notef("%s is asked for in the task's text; only a check can enforce it", spec.Quote(m.key))
		case slices.Contains(unsupported, m.key):
			err = errors.New("has no counterpart in a task, which gives one text; remove it")
		default:
			src.notef("ignored %s in the Batch API requests", spec.Quote(m.key))
		}
		if err != nil {
			return nil, m.wrap(err)
		}
	}
	if len(chat.user) == 0 {
		return nil, request.get("body").wrap(errors.New("has no user message"))
	}
	if chat.format != "" {
		chat.user = append(chat.user, chat.format) // Here the reviewer sees it too.
	}
	set("task", paragraphs(chat.user, request.line))
	set("system_prompt", paragraphs(chat.system, request.line))
	return task, nil
}

// formatRequest words a parameter that asks for JSON, and returns "" for any other.
func formatRequest(parameter member) string {
	var format, schema member
	switch parameter.key {
	case "response_format":
		format, schema = parameter, parameter.get("json_schema").get("schema")
	case "text":
		format, schema = parameter.get("format"), parameter.get("format").get("schema")
	}
	if !strings.HasPrefix(format.get("type").text, "json") {
		return ""
	}
	var words strings.Builder
	words.WriteString("Reply with JSON alone, without a code fence.")
	if !schema.unset() {
		words.WriteString(" It must match this JSON Schema:\n")
		schema.writeJSON(&words)
	}
	return words.String()
}

// A conversation is the text of a request's messages.
type conversation struct {
	system, user []string
	format       string
}

func (c *conversation) addAll(messages *value) error {
	if messages.kind != kindList {
		return want("a list", messages)
	}
	for _, message := range messages.items {
		if err := c.add(message.get("role").text, message.get("content").value); err != nil {
			return err
		}
	}
	return nil
}

func (c *conversation) add(role string, content *value) error {
	texts := &c.user
	if role == "system" || role == "developer" {
		texts = &c.system
	} else if role != "user" {
		return fmt.Errorf("has a message with the role %s; a task has only system and user text, so move it into those", spec.Quote(role))
	}
	if content.kind == kindText {
		*texts = append(*texts, content.text)
		return nil
	}
	if content.kind != kindList {
		return fmt.Errorf("a message's content %w", want("text", content))
	}
	for _, part := range content.items {
		text := part.get("text")
		if text.kind != kindText {
			return fmt.Errorf("has content of the type %s; a task is text only", part.get("type").describe())
		}
		*texts = append(*texts, text.text)
	}
	return nil
}

func paragraphs(texts []string, line int) member {
	return member{line: line, value: &value{kind: kindText, line: line, text: strings.Join(texts, "\n\n")}}
}
