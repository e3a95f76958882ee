package queue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

const testKeys = "asynq:{test:generate:default}:"

func sendJobs(t *testing.T, q *Asynq, batch string, priority tasks.Priority, count int) {
	for n := range count {
		delivery := Delivery{Lane: testLane, Job: ledger.JobID{Batch: batch, N: n + 1}, Priority: priority, Texts: loop.Texts{}}
		testenv.Must(t, q.Send(t.Context(), delivery))
	}
}

// serve returns a function that gives the next jobs which one slot is handed. Batches named "stalls..." cannot use it.
func serve(t *testing.T, q *Asynq) (next func(count int) string) {
	asked, jobs := make(chan struct{}), make(chan string)
	var server sync.WaitGroup
	t.Cleanup(server.Wait)
	server.Go(func() {
		testenv.Must(t, q.Serve(t.Context(), Consumer{Lane: testLane, Slots: 1, Handle: func(d Delivery) bool {
			select {
			case jobs <- d.Job.String():
				select { // It keeps the slot until the test wants another.
				case <-asked:
				case <-t.Context().Done():
				}
			case <-t.Context().Done():
			}
			return strings.HasPrefix(d.Job.Batch, "stalls")
		}}))
	})
	return func(count int) string {
		var got []string
		for len(got) < count {
			select {
			case job := <-jobs:
				got = append(got, job)
			case asked <- struct{}{}:
			}
		}
		return strings.Join(got, " ")
	}
}

func TestBatchesTakeTurnsBehindMoreThanOneScriptIndexes(t *testing.T) {
	q := openAsynq(t)
	sendJobs(t, q, "wide", "", 1200)
	sendJobs(t, q, "small", "", 2)
	sendJobs(t, q, "urgent", tasks.PriorityHigh, 2)
	testenv.Same(t, serve(t, q)(8), "wide.1 urgent.1 urgent.2 small.1 wide.2 small.2 wide.3 wide.4")
}

func TestAnUrgentBatchPassesMoreBatchesThanAreListed(t *testing.T) {
	q := openAsynq(t)
	var want []string
	for i := range 100 {
		sendJobs(t, q, fmt.Sprint("b", i), "", 1)
		want = append(want, fmt.Sprint("b", i, ".1"))
	}
	sendJobs(t, q, "urgent", tasks.PriorityHigh, 1)
	testenv.Same(t, serve(t, q)(101), "urgent.1 "+strings.Join(want, " "))
	testenv.Same(t, len(slices.Concat(q.redis.Keys(t.Context(), "*:batch:*").Val(), q.redis.Keys(t.Context(), "*:turns:*").Val())), 0)
}

func TestASlotThatABatchCannotUseGoesToAnother(t *testing.T) {
	q := openAsynq(t)
	sendJobs(t, q, "stalls1", tasks.PriorityHigh, 4)
	sendJobs(t, q, "stalls2", "", 3)
	sendJobs(t, q, "low", tasks.PriorityLow, 2)
	testenv.Same(t, serve(t, q)(9), "stalls1.1 stalls2.1 low.1 stalls1.2 stalls2.2 low.2 stalls1.3 stalls2.3 stalls1.4")
}

func TestNoDeliveryIsStrandedWhenTheIndexIsWrong(t *testing.T) {
	for name, c := range map[string]struct {
		command []any
		want    string
	}{
		"an older process took one": {[]any{"RPOPLPUSH", testKeys + "pending", testKeys + "active"}, "a.3 a.4"},
		"a task was evicted":        {[]any{"DEL", testKeys + "t:a.2:0:generate:0"}, "a.3 a.4"},
		"the backlog was evicted":   {[]any{"DEL", testKeys + "batch:a"}, "a.2 a.3 a.4"},
		"the turns were evicted":    {[]any{"DEL", testKeys + "turns:"}, "a.2 a.3 a.4"},
		"the marker was evicted":    {[]any{"DEL", testKeys + "indexed"}, "a.2 a.3 a.4"},
	} {
		t.Run(name, func(t *testing.T) {
			q := openAsynq(t)
			sendJobs(t, q, "a", "", 4)
			next := serve(t, q)
			testenv.Same(t, next(1), "a.1")
			testenv.Must(t, q.redis.Do(t.Context(), c.command...).Err())
			testenv.Same(t, next(len(strings.Fields(c.want))), c.want)
			testenv.Same(t, q.redis.LLen(t.Context(), testKeys+"pending").Val(), 0)
		})
	}
}

func TestADamagedTaskCostsNoSlot(t *testing.T) {
	q := openAsynq(t)
	sendJobs(t, q, "a", "", 2)
	testenv.Must(t, q.redis.HSet(t.Context(), testKeys+"t:a.1:0:generate:0", "msg", "\xff").Err())
	testenv.Same(t, serve(t, q)(1), "a.2")
}

func TestOneRoundTripFillsTheFreeSlotsAndNoMore(t *testing.T) {
	q, ctx := openAsynq(t), t.Context()
	sendJobs(t, q, "a", "", 30)
	f := newFeeder(ctx, q.redis, q.name(testLane), 20)
	f.slots.take("b", "")
	testenv.Must(t, f.take(ctx, 0, f.slots.free()))
	testenv.Same(t, len(f.taken), 19)
	testenv.Same(t, q.redis.LLen(ctx, testKeys+"pending").Val(), 11)

	testenv.Must(t, q.Discard(ctx, "a", nil))
	testenv.Same(t, q.redis.Exists(ctx, testKeys+"batch:a").Val(), 0)
}

func TestALaneThatClosesHandlesAllThatItTook(t *testing.T) {
	q := openAsynq(t)
	sendJobs(t, q, "a", "", 60)
	ctx, closeLane := context.WithCancel(t.Context())
	handled := make(chan Delivery, 60)
	testenv.Must(t, q.Serve(ctx, Consumer{Lane: testLane, Slots: 50, Handle: func(d Delivery) bool {
		closeLane()
		handled <- d
		return false
	}}))
	testenv.Same(t, len(handled), 50)
	testenv.Same(t, q.redis.LLen(t.Context(), testKeys+"active").Val(), 0)
}

func TestAFinishedTaskIsRemovedWithoutARoundTripOfItsOwn(t *testing.T) {
	q, ctx := openAsynq(t), t.Context()
	sendJobs(t, q, "a", "", 3)
	testenv.Same(t, serve(t, q)(3), "a.1 a.2 a.3")
	// The only slot stays busy, so no dequeue follows.
	for q.redis.Get(ctx, testKeys+"processed").Val() != "2" {
		time.Sleep(quickestPoll)
	}
	last := "a.3:0:generate:0"
	testenv.Same(t, q.redis.Keys(ctx, testKeys+"t:*").Val(), []string{testKeys + "t:" + last})
	testenv.Same(t, q.redis.LRange(ctx, testKeys+"active", 0, -1).Val(), []string{last})
	testenv.Same(t, q.redis.ZRange(ctx, testKeys+"lease", 0, -1).Val(), []string{last})
	testenv.Same(t, len(q.redis.Keys(ctx, testKeys+"processed:*").Val()), 0) // asynq's own script would count by day.
}

// A brokenLink fails every script, after the server has run it or before.
type brokenLink struct {
	goredis.UniversalClient
	reaches bool
}

func (l brokenLink) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *goredis.Cmd {
	if l.reaches {
		l.UniversalClient.EvalSha(ctx, sha, keys, args...)
	}
	return goredis.NewCmdResult(nil, io.EOF)
}

// The sweeper sends again whatever is not pending, so only a delivery that seems pending and never comes is lost.
func TestATakeThatIsLostLeavesEachDeliveryToComeOrMissing(t *testing.T) {
	for reaches, want := range map[bool]string{false: "a.1 b.1", true: "b.1"} {
		q, ctx := openAsynq(t), t.Context()
		f := newFeeder(ctx, q.redis, q.name(testLane), 1)
		finished := send(t, q, testLane, "finished", 0)
		testenv.Must(t, f.take(ctx, time.Now().Add(time.Hour).Unix(), 1))
		f.acknowledgeLater(taskID(finished))

		next := send(t, q, testLane, "a", 0)
		f.UniversalClient = brokenLink{q.redis, reaches}
		testenv.Same(t, errors.Is(f.take(ctx, time.Now().Add(time.Hour).Unix(), 1), io.EOF), true)
		pending, err := q.Pending(next)
		testenv.Must(t, err)
		testenv.Same(t, pending, !reaches)
		send(t, q, testLane, "b", 0)
		testenv.Same(t, serve(t, q)(len(strings.Fields(want))), want)
	}
}

func TestADequeueThatFindsEverySlotBusyCostsNoSleep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFeeder(t.Context(), nil, "test", 1)
		f.slots.take("a", "")
		if _, err := f.dequeue(t.Context(), 0); !errors.Is(err, errDequeueAgain) {
			t.Errorf("got %v, after which asynq sleeps", err)
		}
	})
}
