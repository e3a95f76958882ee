package openai

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	goopenai "github.com/sashabaranov/go-openai"
)

var (
	errStreamBroke    = errors.New("its stream ended before the reply did")
	errNoFinishReason = errors.New("its stream gave no finish_reason, so the reply may not be whole")
	errStreamGarbled  = errors.New("part of its stream could not be read")
	errStreamTooLarge = errors.New("its stream is too large")
)

// isStream reports whether a body holds server-sent events. Its first bytes count for more than its
// content type, which some servers get wrong in either direction.
func isStream(header http.Header, start []byte) bool {
	return bytes.HasPrefix(start, []byte("data:")) ||
		strings.HasPrefix(header.Get("Content-Type"), "text/event-stream") && !bytes.HasPrefix(start, []byte("{"))
}

// A chunk is one event of a stream.
type chunk struct {
	Choices []struct {
		Index        int                            `json:"index"`
		Delta        goopenai.ChatCompletionMessage `json:"delta"`
		FinishReason goopenai.FinishReason          `json:"finish_reason"`
		Error        *json.RawMessage               `json:"error"`
	} `json:"choices"`
	Usage       *json.RawMessage `json:"usage"`
	ServiceTier string           `json:"service_tier"`
	Error       *json.RawMessage `json:"error"`
}

// A stream is the sum of the chunks so far.
type stream struct {
	content, refusal strings.Builder
	finish           goopenai.FinishReason
	tier             string
	usage, failure   *json.RawMessage
}

// readStream returns the body that the server would have sent without streaming: a completion, or an
// error. Only a finish reason shows that a stream is whole. go-openai's reader is no use here, since it
// reads only a stream that it asked for, and drops the fields that bear on the price.
func readStream(body io.Reader) ([]byte, error) {
	var s stream
	unfinished := errStreamBroke
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxBody)
	for s.failure == nil && lines.Scan() {
		field, data, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		if data = bytes.TrimSpace(data); string(field) != "data" || len(data) == 0 {
			continue
		}
		if string(data) == "[DONE]" {
			unfinished = errNoFinishReason
			break
		}
		if err := s.add(data); err != nil {
			return nil, err
		}
	}
	if s.finish == "" && s.failure == nil {
		return nil, cmp.Or(lines.Err(), unfinished)
	}
	return s.body()
}

func (s *stream) add(data []byte) error {
	var c chunk
	if json.Unmarshal(data, &c) != nil {
		return errStreamGarbled
	}
	s.usage, s.tier, s.failure = cmp.Or(c.Usage, s.usage), cmp.Or(c.ServiceTier, s.tier), c.Error
	for _, choice := range c.Choices {
		if choice.Index == 0 {
			s.content.WriteString(textOf(choice.Delta))
			s.refusal.WriteString(choice.Delta.Refusal)
			s.failure = cmp.Or(s.failure, choice.Error)
			// Some servers write null as a string in every chunk but the last.
			if !strings.EqualFold(string(choice.FinishReason), "null") {
				s.finish = cmp.Or(choice.FinishReason, s.finish)
			}
		}
	}
	if s.content.Len()+s.refusal.Len() > maxBody {
		return errStreamTooLarge
	}
	return nil
}

func (s *stream) body() ([]byte, error) {
	whole := struct {
		Error       *json.RawMessage                `json:"error,omitempty"`
		Usage       *json.RawMessage                `json:"usage,omitempty"`
		ServiceTier string                          `json:"service_tier,omitempty"`
		Choices     []goopenai.ChatCompletionChoice `json:"choices,omitempty"`
	}{Error: s.failure, Usage: s.usage, ServiceTier: s.tier}
	if s.failure == nil {
		message := goopenai.ChatCompletionMessage{Content: s.content.String(), Refusal: s.refusal.String()}
		whole.Choices = []goopenai.ChatCompletionChoice{{Message: message, FinishReason: s.finish}}
	}
	return json.Marshal(whole)
}
