package main

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/hibiken/asynq"
)

const (
	farRoundTrip = 50 * time.Millisecond
	farSlots     = 512
	farCalls     = 5000
)

// far times one worker that is 50 ms from Redis, with calls of 1 s and a batch of the default window. It counts from
// the first call to the last, so the release of jobs and the storing of replies must keep up too.
func far(ctx context.Context, b *bench, on backend) ([]row, error) {
	r, err := b.newRig(ctx, on, script{draftTime: time.Second})
	if err != nil {
		return nil, err
	}
	defer r.close()
	// The rig's own client is connected already, so only the worker goes the long way.
	near := r.redis.address
	if r.redis.address, err = r.delayLink(near, farRoundTrip); err != nil {
		return nil, err
	}
	bare, err := bareDequeues(ctx, near, r.redis.address)
	if err != nil {
		return nil, err
	}
	if _, err := r.serve(ctx, farSlots, "worker"); err != nil {
		return nil, err
	}
	if _, err := r.complete(ctx, batchOf(farCalls, unreviewed)); err != nil {
		return nil, err
	}
	seen := r.models.traffic()
	rate := float64(seen.calls-1) / seen.lastStart.Sub(seen.firstStart).Seconds()
	return []row{
		newRow("Calls that one worker starts in a second, 50 ms from Redis", "%.0f (%d slots; bare asynq starts %.0f tasks)", rate, farSlots, bare).
			against("200", rate >= 200),
	}, r.models.expect(farCalls)
}

// bareDequeues returns how many tasks a second one asynq server starts over the far link.
func bareDequeues(ctx context.Context, near, far string) (float64, error) {
	const queue, count = "bare", 60
	client := asynq.NewClient(asynq.RedisClientOpt{Addr: near})
	defer client.Close()
	for range count {
		if _, err := client.EnqueueContext(ctx, asynq.NewTask(queue, nil), asynq.Queue(queue)); err != nil {
			return 0, err
		}
	}
	var started atomic.Int64
	server := asynq.NewServer(asynq.RedisClientOpt{Addr: far}, asynq.Config{Queues: map[string]int{queue: 1}, Concurrency: farSlots, LogLevel: asynq.FatalLevel})
	defer server.Shutdown()
	err := server.Start(asynq.HandlerFunc(func(context.Context, *asynq.Task) error {
		started.Add(1)
		return nil
	}))
	if err == nil {
		err = until(ctx, "bare asynq starts", func() bool { return started.Load() > 0 })
	}
	if err != nil {
		return 0, err
	}
	began := time.Now()
	err = until(ctx, "bare asynq has started every task", func() bool { return started.Load() == count })
	return (count - 1) / time.Since(began).Seconds(), err
}
