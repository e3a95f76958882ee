package openai

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	goopenai "github.com/sashabaranov/go-openai"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/textutil"
	"github.com/redraft/redraft/tasks"
)

// Finish reasons, in lower case. One that is not listed is never taken for a whole reply.
var (
	// Some servers give no reason outside a stream, where the end of the JSON shows that the reply is whole.
	finishWhole    = []string{"", "stop", "stop_sequence", "end_turn", "end", "eos", "eos_token", "complete", "completed", "finished"}
	finishAtLimit  = []string{"length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"}
	finishFiltered = []string{"refusal", "safety", "recitation", "prohibited_content", "blocklist", "spii", "guardrail_intervened"}
)

// decoded reports whether the library found a choice. It forgives a field of the wrong type outside
// the choices, such as a "created" with a fraction: the reply was paid for.
func decoded(completion goopenai.ChatCompletionResponse, err error) bool {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && !strings.HasPrefix(mismatch.Field, "choices") {
		err = nil
	}
	return err == nil && len(completion.Choices) > 0
}

// read turns a completion into a reply, which holds the usage even beside an error.
func (m *Model) read(request model.Request, d dialect, completion goopenai.ChatCompletionResponse, e *exchange) (model.Reply, error) {
	choice := completion.Choices[0]
	text := textOf(choice.Message)
	bill := readBill(e.body)
	reported := bill.addCacheWrite(reportedTokens(completion.Usage))
	reply := model.Reply{Tokens: withEstimates(reported, request, text), ListUSD: bill.cost(), Flex: bill.ServiceTier == "flex"}

	switch finish := strings.ToLower(string(choice.FinishReason)); {
	case choice.Message.Refusal != "":
		return reply, &model.Error{Class: model.Fail, Message: "the model refused: " + m.quote(choice.Message.Refusal)}
	case strings.HasPrefix(finish, "content_filter"), slices.Contains(finishFiltered, finish):
		return reply, &model.Error{Class: model.Fail, Message: "the content filter of " + m.host() + " stopped the reply"}
	case finish == "error", finish == "abort", finish == "insufficient_system_resource", finish == "" && holdsError(e.body):
		problem := parseProblem(e)
		if !holdsError(e.body) {
			problem.message = "its finish_reason is " + finish
		}
		return reply, m.classifyCall(problem)
	case promptWasCut(request, reported.Input):
		return reply, &model.Error{Class: model.Fail, Message: fmt.Sprintf(
			"%s cut the prompt to %d tokens without saying so. Raise the model's context size (OLLAMA_CONTEXT_LENGTH for Ollama) or shorten the task",
			m.host(), reported.Input)}
	case slices.Contains(finishAtLimit, finish):
		if d.creditBinds(request) { // A lack of credit must not cost the job an attempt.
			m.remember(func(d *dialect) { d.affordable = 0 }) // The next call finds out whether there is more.
			return reply, model.Stopf(tasks.ReasonCredit, "the credit at %s covers only %d tokens of a reply. Add credit to the account", m.host(), d.affordable)
		}
		reply.Truncated = true
	case !slices.Contains(finishWhole, finish):
		return reply, &model.Error{Class: model.Retry, Answered: true, Message: fmt.Sprintf(
			"%s ended the reply with the finish_reason %q, so it may not be whole", m.host(), m.quote(finish))}
	}

	text, clipped := textutil.Clip(text, model.MaxReplyBytes)
	reply.Text, reply.Truncated = text, reply.Truncated || clipped
	return reply, nil
}

// oversized returns the reply to report when the body was too large to read.
func oversized(request model.Request) model.Reply {
	return model.Reply{Truncated: true, Tokens: withEstimates(tasks.Tokens{Output: model.EstimateTokens(model.MaxReplyBytes)}, request, "")}
}

func textOf(message goopenai.ChatCompletionMessage) string {
	text := message.Content
	for _, part := range message.MultiContent {
		if part.Type == goopenai.ChatMessagePartTypeText {
			text += part.Text
		}
	}
	return text
}
