package queue

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	quickestPoll = 10 * time.Millisecond
	slowestPoll  = 100 * time.Millisecond
	// failurePause keeps asynq from asking a Redis that is out of memory thousands of times a second.
	failurePause = 200 * time.Millisecond
)

// A pollTimer says how often an empty lane is polled: every hundredth of the time since its last delivery,
// within bounds. So hand-overs in a busy lane are quick, and an idle process costs little.
type pollTimer struct{ lastDelivery atomic.Pointer[time.Time] }

func (p *pollTimer) sawDelivery(now time.Time) { p.lastDelivery.Store(&now) }

func (p *pollTimer) interval(now time.Time) time.Duration {
	last := p.lastDelivery.Load()
	if last == nil {
		return slowestPoll
	}
	return min(max(now.Sub(*last)/100, quickestPoll), slowestPoll)
}

// A pollingClient holds one asynq server to a pollTimer. asynq has a single, fixed interval, so that is set
// to the quickest, and this client delays the reply that says that the queue is empty.
type pollingClient struct {
	goredis.UniversalClient
	pollTimer *pollTimer
	// stopping ends every delay.
	stopping <-chan struct{}
}

// EvalSha is how asynq runs its scripts. Only the one that finds no delivery has a nil reply.
func (c pollingClient) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *goredis.Cmd {
	cmd := c.UniversalClient.EvalSha(ctx, sha, keys, args...)
	var pause time.Duration
	switch err := cmd.Err(); {
	case err == nil, goredis.HasErrorPrefix(err, "NOSCRIPT"):
		return cmd
	case errors.Is(err, goredis.Nil):
		pause = c.pollTimer.interval(time.Now()) - quickestPoll
	default:
		pause = failurePause
	}
	select {
	case <-time.After(pause):
	case <-c.stopping:
	}
	return cmd
}
