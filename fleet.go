package redraft

import (
	"context"
	"net/http"

	"github.com/redraft/redraft/internal/metrics"
	"github.com/redraft/redraft/internal/view"
	"github.com/redraft/redraft/tasks"
)

// Processes returns the live workers and reviewers, oldest first. One that was killed stays on the
// list for up to ten seconds.
func (c *Client) Processes(ctx context.Context) ([]tasks.Process, error) {
	b, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	now, err := b.ledger.Now(ctx)
	if err != nil {
		return nil, err
	}
	fleet, err := b.ledger.Fleet(ctx, now)
	return view.Processes(fleet), err
}

// Metrics serves Prometheus metrics: this process's calls, tokens and dollars, and the whole store's
// queue depths, waits and unsent webhooks. It does no authentication.
func (c *Client) Metrics() http.Handler { return c.metrics.Handler() }

func (c *Client) gauges(ctx context.Context) (g metrics.Gauges, err error) {
	b, err := c.connect(ctx)
	if err != nil {
		return g, err
	}
	if g.Queued, _, err = b.ledger.LaneLengths(ctx); err != nil {
		return g, err
	}
	if g.Outbox, err = b.ledger.Backlog(ctx); err != nil {
		return g, err
	}
	g.Gates, g.Now, err = b.ledger.Gates(ctx)
	return g, err
}
