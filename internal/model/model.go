// Package model is all that the rest of Redraft knows about language models: one interface, and
// errors that carry a class.
package model

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/redraft/redraft/internal/attachment"
	"github.com/redraft/redraft/tasks"
)

// MaxReplyBytes bounds the text of one reply.
const MaxReplyBytes = 4 << 20

// A Model answers one prompt at a time and is safe for concurrent use.
type Model interface {
	// Call makes one request. Every error is an [*Error], except that a cancelled ctx returns its
	// own; a deadline that passes is class [Retry]. The Reply holds the usage even beside an error,
	// since some failures are billed.
	Call(ctx context.Context, request Request) (Reply, error)
	// Inspect checks the settings and the login as far as it can without paying for a call.
	Inspect(ctx context.Context) (Inspection, error)
}

// An Inspection is what could be learned of a model without paying for a call.
type Inspection struct {
	Summary string
	// Doubt is set if calls may fail all the same. It says why, and what to do.
	Doubt string
}

// A Request is one prompt. Parameters at their zero value are not sent.
type Request struct {
	System string
	// Prompt is the whole message. Its first Shared bytes are, with System, the same in other requests.
	Prompt string
	Shared int
	// Cache asks the provider to keep System and the shared bytes. Without it nothing is to be kept, since
	// writing to a cache costs more than plain input.
	Cache bool
	// Attachments go with the part of the prompt that is not shared. A model that cannot see one gives an error.
	Attachments []Attachment
	// Schema asks for structured output: the reply's Text is then JSON, which the caller checks.
	Schema json.RawMessage
	// UserSchema marks a Schema that is a task's and not the verdict's. It may be any valid JSON Schema, and Prompt
	// states it too, so a provider that cannot take it goes without. The reply's Text is left for the caller to read.
	UserSchema bool
	// Loose asks for the Schema in the prompt only, with no response_format.
	Loose bool

	Temperature     *float64
	MaxTokens       int
	ReasoningEffort string
	// ExtraBody is a JSON object that is merged into an OpenAI-style request. It cannot set model or messages.
	ExtraBody json.RawMessage
}

// An Attachment is an image or a PDF that goes with a request.
type Attachment = attachment.File

// AttachmentNames lists the attachments for a message.
func (r Request) AttachmentNames() string {
	var names []string
	for _, file := range r.Attachments {
		names = append(names, file.Name)
	}
	return strings.Join(names, ", ")
}

// WantsVerdict reports whether the request has a Schema that is not a task's.
func (r Request) WantsVerdict() bool { return len(r.Schema) > 0 && !r.UserSchema }

// Split returns the part of the prompt that other requests share, which may be empty, and the rest.
func (r Request) Split() (shared, own string) { return r.Prompt[:r.Shared], r.Prompt[r.Shared:] }

// A Reply is a model's answer.
type Reply struct {
	Text string
	// Truncated marks a Text that the output limit or MaxReplyBytes cut short.
	Truncated bool
	Tokens    tasks.Tokens
	// ResolvedModel is the provider's own name for the model that answered, if it gave one.
	ResolvedModel string
	// HourCacheWrite is the part of Tokens.CacheWrite that is kept for an hour, at a higher price.
	HourCacheWrite int64
	// Flex marks a reply that the provider served in its flex tier, at a lower price.
	Flex bool
	// ListUSD is the cost that the provider itself reported, if it did.
	ListUSD *float64
	// Pause, of class [Wait], says that this reply is good but that further calls on the account should wait.
	Pause *Error
}
