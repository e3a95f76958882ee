package redraft

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/redraft/redraft/internal/check"
	"github.com/redraft/redraft/internal/engine"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/metrics"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/queue"
	"github.com/redraft/redraft/internal/role"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/internal/store/redis"
	"github.com/redraft/redraft/internal/store/sqlite"
	"github.com/redraft/redraft/internal/view"
	"github.com/redraft/redraft/internal/webhook"
)

// A Client submits work, does it and reads the results. It is safe for concurrent use.
type Client struct {
	config Config
	// parts holds the models and the sandbox, which work without the store.
	parts   engine.Config
	metrics *metrics.Metrics
	// receiver is nil without [Config.Webhook].
	receiver *webhook.Receiver

	mu      sync.Mutex
	backend *backend
	closed  bool
}

// A backend holds the open store, and all that is built on it.
type backend struct {
	store  store.Store
	ledger *ledger.Ledger
	queue  queue.Queue
	engine *engine.Engine
	view   view.Reader
	parts  engine.Config
	log    *slog.Logger

	warnOnce sync.Once
	own      ownWorker
	webhooks webhooks
}

// Open checks the settings and opens the store. It needs no model credentials: those are checked
// when there is a model to call.
func Open(ctx context.Context, config Config) (*Client, error) {
	config = config.withDefaults()
	if err := config.validate(); err != nil {
		return nil, err
	}
	receiver, err := webhook.NewReceiver(config.Webhook.URL, config.Webhook.Secret)
	if err != nil {
		return nil, fault.Invalid(err)
	}
	for _, note := range config.notes {
		config.Logger.Warn(note)
	}
	sandbox := check.Config{Sandbox: config.Sandbox, Read: config.SandboxRead}
	if config.DataDir != "" {
		sandbox.Hide = []string{config.DataDir}
	}
	if cache, err := os.UserCacheDir(); err == nil {
		sandbox.CacheDir = filepath.Join(cache, "redraft", "checks")
	}
	c := &Client{config: config, receiver: receiver}
	c.metrics = metrics.New(c.gauges)
	c.parts = engine.Config{
		Models: &role.Models{Catalog: provider.New(config.models()), Worker: role.Role(config.Worker), Reviewer: role.Role(config.Reviewer)},
		Checks: check.New(sandbox),
		Grace:  config.Grace, Log: config.Logger, Observe: c.metrics.Observe,
	}
	if c.local() {
		c.parts.LockDir = filepath.Join(config.DataDir, "redraft.db-locks")
	}
	if !config.Lazy {
		if _, err := c.connect(ctx); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Close closes the store, after up to three seconds for the webhooks that are due. Call it after every other method has returned.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	b := c.backend
	c.backend, c.closed = nil, true
	c.parts.Models.Catalog.Close()
	if b == nil {
		return nil
	}
	b.stopWebhooks()
	return errors.Join(b.queue.Close(), b.store.Close())
}

func (c *Client) local() bool { return c.config.RedisURL == "" }

func (c *Client) connect(ctx context.Context) (b *backend, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed:
		return nil, fault.Invalidf("the client is closed")
	case c.backend == nil:
		c.backend, err = c.openBackend(ctx)
	}
	return c.backend, err
}

func (c *Client) openBackend(ctx context.Context) (_ *backend, err error) {
	b := &backend{parts: c.parts, log: c.config.Logger}
	var server redis.Server
	switch {
	case !c.local():
		if server, err = redis.ParseURL(c.config.RedisURL); err != nil {
			return nil, fault.Invalidf("REDRAFT_REDIS_URL: %w", err)
		}
		b.store, err = redis.Open(ctx, server, c.config.Namespace)
	case c.config.DataDir == "":
		err = fault.Invalidf("there is no home folder to keep jobs in; set REDRAFT_DATA_DIR")
	default:
		b.store, err = sqlite.Open(ctx, filepath.Join(c.config.DataDir, "redraft.db"))
	}
	if err != nil {
		return nil, err
	}
	if b.ledger, err = ledger.Open(ctx, b.store, c.local()); err != nil {
		return nil, errors.Join(err, b.store.Close())
	}
	if b.webhooks.receiver = c.receiver; c.receiver != nil {
		b.ledger.EnableOutbox()
	}
	if c.local() {
		b.queue = queue.NewLocal(b.ledger)
	} else {
		b.queue = queue.NewAsynq(server.Connect(), c.config.Namespace)
	}
	b.engine = engine.New(c.parts, b.ledger, b.queue)
	b.view = view.Reader{Ledger: b.ledger, PriceOf: c.parts.Models.Catalog.PriceOf}
	return b, nil
}

// warnOfRisks logs, once, the ways in which the store could lose work.
func (b *backend) warnOfRisks(ctx context.Context) {
	b.warnOnce.Do(func() {
		health, _ := b.ledger.Health(ctx) // Whatever comes next reports a store out of reach.
		for _, warning := range health.Warnings {
			b.log.Warn(warning)
		}
	})
}
