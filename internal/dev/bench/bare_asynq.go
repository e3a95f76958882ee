package main

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/hibiken/asynq"
)

// A hop is the payload of both queues.
type hop struct {
	N           int
	Task, Draft string
}

// bareAsynq takes each job through two asynq queues and keeps no record of it.
func bareAsynq(ctx context.Context, r *rig, work stages, count int) (time.Duration, error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	redis := asynq.RedisClientOpt{Addr: r.redis.address}
	client := asynq.NewClient(redis)
	r.atClose(func() { client.Close() })
	send := func(ctx context.Context, queue string, h hop) error {
		payload, err := json.Marshal(h)
		if err == nil {
			_, err = client.EnqueueContext(ctx, asynq.NewTask(queue, payload), asynq.Queue(queue))
		}
		return err
	}

	var reviews atomic.Int64
	finished := make(chan struct{})
	handlers := map[string]func(hop) error{
		"generate": func(h hop) (err error) {
			if h.Draft, err = work.generate(ctx, h.N, nil); err != nil {
				return err
			}
			return send(ctx, "review", h)
		},
		"review": func(h hop) error {
			_, err := work.review(ctx, h.N, h.Draft)
			if err == nil && reviews.Add(1) == int64(count) {
				close(finished)
			}
			return err
		},
	}
	for queue, handle := range handlers {
		server, err := serveQueue(redis, queue, handle, end)
		if err != nil {
			return 0, err
		}
		r.atClose(server.Shutdown)
	}

	began := time.Now()
	err := inPool(ctx, defaultSlots, count, func(ctx context.Context, n int) error {
		return send(ctx, "generate", hop{N: n, Task: taskText(n)})
	})
	if err != nil {
		end(err)
	}
	select {
	case <-finished:
		return time.Since(began), nil
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
}

func serveQueue(redis asynq.RedisClientOpt, queue string, handle func(hop) error, fail func(error)) (*asynq.Server, error) {
	server := asynq.NewServer(redis, asynq.Config{
		Queues:      map[string]int{queue: 1},
		Concurrency: defaultSlots,
		// At asynq's default of a second, the baseline would sleep whenever a queue ran empty.
		TaskCheckInterval: 10 * time.Millisecond,
		LogLevel:          asynq.FatalLevel,
	})
	return server, server.Start(asynq.HandlerFunc(func(_ context.Context, task *asynq.Task) error {
		var h hop
		err := json.Unmarshal(task.Payload(), &h)
		if err == nil {
			err = handle(h)
		}
		if err != nil {
			fail(err)
		}
		return nil
	}))
}
