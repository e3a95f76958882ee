// Package openai calls any server that speaks OpenAI's chat completions protocol.
//
// It classifies a failure from the reply alone, because a gateway can stand in front of any
// provider.
package openai

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	goopenai "github.com/sashabaranov/go-openai"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/textutil"
)

// Config names one model on one server.
type Config struct {
	// URL is the base URL, to which /chat/completions is added.
	URL   *url.URL
	Key   string
	Model string
	// Headers are sent with every request, in place of any of the same name. They are secrets, like Key.
	Headers map[string]string
	// HTTP comes from [NewHTTPClient] and is shared by all models.
	HTTP *http.Client

	// KeySetting and URLSetting are what a message tells the user to change.
	KeySetting, URLSetting string
	// CompletionTokens sends max_completion_tokens first, rather than max_tokens.
	CompletionTokens bool
	// GitHub marks GitHub Models, for which a dead address means that the service is retired.
	GitHub bool
	// Ollama marks a server that takes no PDF, and that can say whether a model sees images.
	Ollama bool
}

// A Model implements [model.Model].
type Model struct {
	config  Config
	library goopenai.ClientConfig
	secrets []string
	limiter *limiter
	// longSilence is a field so that a test need not wait for it.
	longSilence time.Duration
	// hasVision is set once Ollama has said so.
	hasVision atomic.Bool

	mu      sync.Mutex
	dialect dialect
	// schemaFormats has, by digest, the format that works for each task's schema that was refused.
	schemaFormats map[[sha256.Size]byte]format
}

// New returns a model. It makes no request.
func New(config Config) *Model {
	// Azure's v1 endpoint also wants this configuration, not the library's Azure one.
	library := goopenai.DefaultConfig(config.Key)
	base := *config.URL
	base.RawQuery, base.Fragment = "", "" // The library appends its path; exchange restores the query.
	library.BaseURL = base.String()

	password, _ := config.URL.User.Password()
	secrets := []string{config.Key, password}
	for name, values := range config.URL.Query() {
		if name != "api-version" {
			secrets = append(secrets, values...)
		}
	}
	for _, value := range config.Headers {
		secrets = append(secrets, strings.Fields(value)...) // A server may echo a token without its scheme.
	}
	return &Model{
		config: config, library: library, secrets: secrets,
		limiter: limiterFor(config), longSilence: longSilence, dialect: firstDialect(config),
		schemaFormats: map[[sha256.Size]byte]format{},
	}
}

func (m *Model) client(exchange *exchange) *goopenai.Client {
	library := m.library
	library.HTTPClient = exchange
	return goopenai.NewClientWithConfig(library)
}

func (m *Model) knownDialect() dialect {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.dialect.affordable > 0 && time.Now().After(m.dialect.affordableUntil) {
		m.dialect.affordable = 0
	}
	return m.dialect
}

func (m *Model) remember(change func(*dialect)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.dialect)
}

// unanswered classifies a request that got no whole reply. ifLate is the advice for a time-out.
func (m *Model) unanswered(ctx context.Context, e *exchange, err error, ifLate string) error {
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case ctx.Err() != nil:
		return &model.Error{Class: model.Retry, Message: m.host() + " did not answer before the time-out. " + ifLate, BrokeOff: e.brokeOff}
	default:
		failure := m.classifyTransport(err)
		failure.BrokeOff = failure.Class == model.Retry && e.brokeOff
		return failure
	}
}

func (m *Model) host() string { return m.config.URL.Host }

// quote makes a server's message safe to show to users.
func (m *Model) quote(text string) string { return textutil.Excerpt(text, m.secrets...) }
