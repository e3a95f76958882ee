package queue

import (
	"context"
	"time"
)

const (
	quickestPoll = 10 * time.Millisecond
	slowestPoll  = 100 * time.Millisecond
)

// A pollTimer says how often an empty lane is polled: every hundredth of the time since its last delivery,
// within bounds. So hand-overs in a busy lane are quick, and an idle process costs little.
type pollTimer struct{ lastDelivery time.Time }

func (p *pollTimer) sawDelivery(now time.Time) { p.lastDelivery = now }

func (p *pollTimer) interval(now time.Time) time.Duration {
	return min(max(now.Sub(p.lastDelivery)/100, quickestPoll), slowestPoll)
}

// pause waits for d, or until ctx ends or the bell rings. The bell may be nil.
func pause(ctx context.Context, d time.Duration, bell <-chan struct{}) {
	select {
	case <-time.After(d):
	case <-bell:
	case <-ctx.Done():
	}
}
