package openai

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/redraft/redraft/internal/draft"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

const (
	// maxSends bounds the requests that a call makes to find what the server accepts. It allows one more
	// try for each parameter that may be refused.
	maxSends = 14
	// longSilence is less than any proxy waits before it cuts a silent connection.
	longSilence = 20 * time.Second
)

// A call is one prompt, over all the requests that it takes.
type call struct {
	*Model
	request model.Request
	extra   members
	// dialect starts as the model's, and also takes the changes that hold for this call only.
	dialect dialect
	sent    bool
}

// Call implements [model.Model]. It asks again by itself when the server refuses a parameter or is
// crowded, which costs nothing, and once when response_format leaves the reply empty.
func (m *Model) Call(ctx context.Context, request model.Request) (model.Reply, error) {
	extra, err := parseExtraBody(request.ExtraBody)
	if err != nil {
		return model.Reply{}, model.Stopf(tasks.ReasonSetup,
			"the extra body is not a JSON object. Check REDRAFT_WORKER_EXTRA_BODY and REDRAFT_REVIEWER_EXTRA_BODY")
	}
	c := call{Model: m, request: request, extra: extra, dialect: m.knownDialect()}
	if err := c.checkAttachments(ctx); err != nil {
		return model.Reply{}, err
	}
	if request.UserSchema {
		c.dialect.format = m.schemaFormat(request.Schema)
	}
	if request.Loose {
		c.dialect.format = formatPromptOnly
	}
	if stream, set := extra["stream"]; set {
		c.dialect.stream = string(stream) == "true"
	}
	first, err := c.negotiate(ctx)
	if err != nil || hasAnswer(first) || first.Truncated || c.dialect.responseFormat(request) == nil {
		return first, err
	}

	// Some servers hold a model's reasoning to the format, so that the answer lands there. Reasoning may
	// hold a verdict that the model only considered, so it is never read.
	c.dialect.format = formatPromptOnly
	second, err := c.negotiate(ctx)
	if hasAnswer(second) {
		c.rememberFormat()
	}
	return addUsage(second, first), err
}

func hasAnswer(reply model.Reply) bool {
	return strings.TrimSpace(draft.WithoutReasoning(reply.Text)) != ""
}

// negotiate sends the request, and again without each parameter that the server refuses.
func (c *call) negotiate(ctx context.Context) (model.Reply, error) {
	relaxed := false
	for sends := 1; ; sends++ {
		e, err := c.sendWhenThereIsRoom(ctx)
		if err != nil {
			return model.Reply{}, err
		}
		c.learnStreaming(e)
		switch {
		case e.status == 0:
			return model.Reply{}, c.unanswered(ctx, e, e.err, model.TimeoutAdvice)
		case e.overflowed:
			return oversized(c.request), nil
		case e.completed():
			if relaxed { // Only now is it known that the schema was the cause.
				c.rememberFormat()
			}
			return c.read(c.request, c.dialect, e.completion, e)
		}

		problem := parseProblem(e)
		change, lasting := c.dialect.adapt(c.request, problem)
		if change == nil && c.relaxSchema(problem) {
			relaxed = true
			continue
		}
		if change == nil || sends >= maxSends {
			return model.Reply{Tokens: reportedTokens(e.completion.Usage)}, c.failure(e, problem)
		}
		change(&c.dialect)
		if lasting {
			c.remember(change)
		}
	}
}

// failure classifies a refusal that no change to the request can avoid.
func (c *call) failure(e *exchange, p problem) *model.Error {
	if c.refusesAttachment(p) {
		return c.cannotSee(c.said(p))
	}
	failure := c.classifyCall(p)
	failure.BrokeOff = failure.Class == model.Retry && (e.streamed || e.cutShort() || model.IsGatewayTimeout(p.status))
	if p.status == http.StatusRequestEntityTooLarge && len(c.request.Attachments) > 0 {
		failure.Message = c.said(p) + ". Attach fewer or smaller files than " + c.request.AttachmentNames()
	}
	return failure
}

// sendWhenThereIsRoom sends the request until the server does not refuse it for being crowded. Each such
// refusal lowers the limit, so a request that never fits ends up alone, and that refusal is returned.
func (c *call) sendWhenThereIsRoom(ctx context.Context) (*exchange, error) {
	for began := time.Now(); ; {
		slot, err := c.limiter.acquire(ctx, c.sent)
		if err != nil {
			return nil, c.crowdedOut(ctx)
		}
		waited := time.Since(began)
		e := c.send(ctx)
		full := e.status != 0 && !e.completed() && noRoom.MatchString(parseProblem(e).text)
		if c.limiter.release(slot, e.completed(), full) {
			continue
		}
		if e.status == 0 && ctx.Err() != nil && waited > max(e.took, time.Second) {
			return nil, c.crowdedOut(ctx)
		}
		return e, nil
	}
}

// crowdedOut is the error of a call that spent its time waiting for room, which is no fault of its job.
func (c *call) crowdedOut(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return &model.Error{
		Class: model.Wait, Code: tasks.ReasonRateLimit, ModelOnly: true,
		Message: c.host() + " is crowded, and had no room for a call before its time-out. Lower the concurrency, or raise the server's context size",
	}
}

func (c *call) send(ctx context.Context) *exchange {
	chat, parameters := c.dialect.compose(c.config.Model, c.request)
	e := &exchange{config: &c.config, parameters: parameters, extra: c.extra, parted: c.parts(chat.Messages), attachments: c.request.Attachments}
	e.wantsStream = c.dialect.parameters(c.request).Stream
	for _, message := range chat.Messages {
		e.texts = append(e.texts, message.Content)
	}
	began := time.Now()
	e.completion, e.err = c.client(e).CreateChatCompletion(ctx, chat)
	e.took, c.sent = time.Since(began), true
	return e
}

// learnStreaming has later calls ask for a stream once a silent connection was cut. This call is not
// sent again, because it was probably billed and the caller must count it.
func (c *call) learnStreaming(e *exchange) {
	switch {
	case errors.Is(e.err, errNoFinishReason): // This server's streams cannot be told from broken ones.
		c.remember(func(d *dialect) { d.stream = false })
	case model.IsGatewayTimeout(e.status), e.took >= c.longSilence && (e.brokeOff || e.cutShort()):
		c.remember(func(d *dialect) { d.stream = true })
	}
}
