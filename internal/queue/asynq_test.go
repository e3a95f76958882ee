package queue

import (
	"slices"
	"strings"
	"testing"

	goredis "github.com/redis/go-redis/v9"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
)

const testLane ledger.Lane = "generate:default"

func openAsynq(t *testing.T) *Asynq {
	q := NewAsynq(goredis.NewClient(&goredis.Options{Addr: testenv.Redis(t).Address}), "test")
	t.Cleanup(func() { q.Close() })
	return q
}

func send(t *testing.T, q *Asynq, lane ledger.Lane, batch string, epoch int) Delivery {
	delivery := Delivery{Lane: lane, Job: ledger.JobID{Batch: batch, N: 1}, Epoch: epoch, Texts: loop.Texts{"input": "A prompt."}}
	testenv.Must(t, q.Send(t.Context(), delivery))
	return delivery
}

func TestATaskIsFoundAfterRedisCameBackEmpty(t *testing.T) {
	q := openAsynq(t)
	lost := send(t, q, testLane, "a", 1)
	testenv.Must(t, q.redis.FlushAll(t.Context()).Err())
	sent := send(t, q, testLane, "b", 1)
	if pending, err := q.Pending(sent); !pending || err != nil {
		t.Errorf("a delivery in the queue: got %t, %v", pending, err)
	}
	if pending, err := q.Pending(lost); pending || err != nil {
		t.Errorf("a lost delivery: got %t, %v", pending, err)
	}
}

func TestDiscardRemovesOneBatchFromAFullRedis(t *testing.T) {
	q, ctx := openAsynq(t), t.Context()
	var kept []string
	for epoch := range 3 {
		send(t, q, testLane, "gone", epoch)
		kept = slices.Insert(kept, 0, taskID(send(t, q, testLane, "kept", epoch)))
	}
	send(t, q, "review:default", "gone", 0)
	// One delivery was taken by a process that died, and its queue is not registered.
	testenv.Must(t, q.redis.RPopLPush(ctx, testKeys+"pending", testKeys+"active").Err())
	testenv.Must(t, q.redis.SRem(ctx, registeredQueues, q.name(testLane)).Err())
	testenv.Must(t, q.redis.ConfigSet(ctx, "maxmemory", "1").Err())

	testenv.Must(t, q.Discard(ctx, "gone", []ledger.Lane{testLane}))
	testenv.Same(t, strings.Join(q.redis.Keys(ctx, "*gone*").Val(), " "), "")
	testenv.Same(t, q.redis.LLen(ctx, testKeys+"active").Val(), 0)
	testenv.Same(t, q.redis.LRange(ctx, testKeys+"pending", 0, -1).Val(), kept)
	testenv.Same(t, len(q.redis.Keys(ctx, "*kept*").Val()), len(kept))
}
