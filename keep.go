package redraft

import (
	"context"
	"sync"
)

// ExpireBatches deletes each batch that finished longer ago than [Config.Keep], if that is set. It returns
// nil when ctx ends. [Client.Work] does this too, so it is for a client that does no work.
func (c *Client) ExpireBatches(ctx context.Context) error {
	b, err := c.connect(ctx)
	switch {
	case ctx.Err() != nil:
	case err != nil:
		return err
	case c.config.Keep > 0:
		c.config.Logger.Info("deleting batches some time after they finish", "keep", c.config.Keep.String())
		b.engine.ExpireBatches(ctx, c.config.Keep)
	}
	<-ctx.Done()
	return nil
}

// startExpiry runs [Client.ExpireBatches] beside other work, on a store that is open.
func (c *Client) startExpiry(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { _ = c.ExpireBatches(ctx) }) // It fails only where the store cannot be opened.
	return func() {
		cancel()
		running.Wait()
	}
}
