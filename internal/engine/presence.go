package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redraft/redraft/internal/ledger"
)

const announceEvery = 3 * time.Second

// A presence keeps a process on the list of live ones. It waits for none of the process's other
// work, so a busy process is not taken for dead.
type presence struct {
	ledger *ledger.Ledger
	// describe says what the process serves at this moment.
	describe func() ledger.Process
	// failing is set while the latest announcement has failed.
	failing atomic.Bool

	mu        sync.Mutex
	announced *ledger.Process
}

// keepUp announces the process until ctx ends. It gives up only on a store in a newer format.
func (p *presence) keepUp(ctx context.Context) error {
	for sleep(ctx, announceEvery) {
		if err := p.announce(ctx); errors.Is(err, ledger.ErrNewer) {
			return err
		}
	}
	return nil
}

// announce tells the fleet that the process is alive, and what it serves.
func (p *presence) announce(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	self := p.describe()
	err := p.ledger.Announce(ctx, p.announced, &self)
	if err == nil {
		p.announced = &self
	}
	p.failing.Store(err != nil)
	return err
}

// retire takes the process off the list. If that fails, its entry lapses.
func (p *presence) retire(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.ledger.Announce(ctx, p.announced, nil)
}
