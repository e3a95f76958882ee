package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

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
	// submitted is the CLI's copy of the model's structured output, and streamed is the model's own text of it.
	submitted, streamed []byte
	// schemaRefused marks a run in which the CLI sent structured output back. What follows is not kept.
	schemaRefused bool
	// attached counts the attachments of the prompt, if the CLI replayed it. mediaRemoved marks a run in
	// which the API refused one, and the CLI asked again without it.
	attached               int
	replayed, mediaRemoved bool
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
		case "user":
			t.addResponse(&e)
		case "stream_event":
			t.addPiece(e.Stream)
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
	t.mediaRemoved = t.mediaRemoved || e.APIError == "media_removed"
	if t.cause = e.Error; t.cause != "" {
		return
	}
	t.began = true
	for _, block := range e.Message.Content {
		switch {
		case block.Name == outputTool && !t.schemaRefused:
			t.submitted = block.Input
		case block.Text == "":
		case len(t.texts) > 0 && e.Message.ID == t.lastTextID:
			t.texts[len(t.texts)-1] += block.Text
		default:
			t.texts, t.lastTextID = append(t.texts, block.Text), e.Message.ID
		}
	}
}

// addResponse notes what the CLI said to the model. After a refusal a whole new answer follows, so the
// refused text is no piece of it.
func (t *transcript) addResponse(e *event) {
	if e.RefusedID != "" && e.RefusedID == t.lastTextID {
		t.texts, t.lastTextID = t.texts[:len(t.texts)-1], ""
	}
	t.replayed = t.replayed || e.IsReplay
	for _, block := range e.Message.Content {
		t.schemaRefused = t.schemaRefused || t.submitted != nil && block.IsError
		if e.IsReplay && (block.Type == "image" || block.Type == "document") {
			t.attached++
		}
	}
}

// lostAttachment reports whether the CLI put a note in place of an attachment. It then goes on, and succeeds.
func (t transcript) lostAttachment(request model.Request) bool {
	return t.mediaRemoved || t.replayed && t.attached < len(request.Attachments)
}

// finished lists the stop reasons of an answer that the model ended itself.
var finished = []string{"end_turn", "stop_sequence", "tool_use"}

// answer returns the text of a result that reports success, unless the run puts it in doubt.
func (t transcript) answer(request model.Request) (string, error) {
	structured := request.WantsVerdict()
	switch output := string(t.result.StructuredOutput); {
	case !structured && !slices.Contains(finished, t.result.StopReason):
		return "", &model.Error{Class: model.Retry, Message: "claude's answer broke off before its end"}
	case request.UserSchema:
		return t.output(), nil
	case !structured:
		return t.result.Result, nil
	case output == "" || output == "null":
		return "", noVerdict("claude answered without structured output")
	case t.schemaRefused:
		// The model may then try the tool with a stub, which no field tells from a corrected review.
		return "", noVerdict("claude's review did not fit the schema, and what it sent next may be a placeholder")
	default:
		return output, nil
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
	return model.Reply{ResolvedModel: t.result.resolvedModel(), ListUSD: t.result.CostUSD, HourCacheWrite: u.CacheDetails.Hour, Tokens: tasks.Tokens{
		Input:      u.Input + u.CacheCreation + u.CacheRead,
		Cached:     u.CacheRead,
		CacheWrite: u.CacheCreation,
		Output:     u.Output,
		Reasoning:  u.OutputDetails.Thinking,
	}}
}
