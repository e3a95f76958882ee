package queue

import (
	"context"
	_ "embed" // For the script.
	"slices"
	"strconv"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/redraft/redraft/tasks"
)

var (
	//go:embed take.lua
	takeSource string
	takeScript = goredis.NewScript(takeSource)
)

const (
	// mostTaken bounds the deliveries, each with up to 64 KiB of text, in one reply.
	mostTaken = 64
	// failurePause keeps a lane from asking a Redis that is out of memory thousands of times a second.
	failurePause = 200 * time.Millisecond
	// longestDequeue bounds the waits within one dequeue, since asynq has already begun the task's lease.
	longestDequeue = time.Second
)

// A feeder is the Redis client of one asynq server, and answers its dequeues. Left to itself, asynq takes the
// oldest task, with a round trip for each. A feeder takes one for every free slot at once, from the batches
// that the slots choose, and never one that would have to wait.
//
// asynq dequeues from one goroutine, so the fields need no lock.
type feeder struct {
	goredis.UniversalClient
	// keys is the start of the queue's keys.
	keys  string
	slots *slots
	// serving ends when the lane closes. Then emptied is signalled once all that was taken has a slot.
	serving context.Context
	emptied chan struct{}
	// started is signalled by the handler of each task, when it has its slot.
	started chan struct{}

	polling pollTimer
	// taken are the messages that asynq has yet to get, and starting counts those that it got since the last take.
	taken    []string
	starting int
	waiting  []*backlog
	listedAt time.Time
}

func newFeeder(serving context.Context, redis goredis.UniversalClient, queue string, size int) *feeder {
	return &feeder{
		UniversalClient: redis, keys: keyPrefix(queue), slots: newSlots(size),
		serving: serving, emptied: make(chan struct{}, 1), started: make(chan struct{}, mostTaken),
	}
}

// EvalSha is how asynq runs its scripts. Only the dequeue has the pending list as its first key.
func (f *feeder) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *goredis.Cmd {
	if len(keys) == 0 || keys[0] != f.keys+"pending" {
		return f.UniversalClient.EvalSha(ctx, sha, keys, args...)
	}
	if len(f.taken) == 0 {
		f.refill(ctx, args[0])
	}
	if len(f.taken) == 0 {
		return goredis.NewCmdResult(nil, goredis.Nil)
	}
	message := f.taken[0]
	f.taken, f.starting = slices.Delete(f.taken, 0, 1), f.starting+1
	return goredis.NewCmdResult(message, nil)
}

// refill takes deliveries for the free slots. If there are none, it waits until the next poll is due, less
// the wait that asynq adds.
func (f *feeder) refill(ctx context.Context, leaseEnd any) {
	waits, cancel := context.WithTimeout(f.serving, longestDequeue)
	defer cancel()
	if f.awaitStarts(); f.serving.Err() != nil {
		ring(f.emptied)
	}
	for f.slots.awaitFree(waits) {
		if time.Since(f.listedAt) > quickestPoll {
			f.waiting = nil // A batch may have come since, so this round trip only lists them.
		}
		switch err := f.take(ctx, leaseEnd); {
		case err != nil: // The sweeper reports a Redis in trouble, once.
			pause(waits, failurePause, nil)
			return
		case len(f.taken) > 0:
			f.polling.sawDelivery(time.Now())
			return
		case len(f.waiting) == 0:
			pause(waits, f.polling.interval(time.Now())-quickestPoll, nil)
			return
		}
	}
}

// awaitStarts returns when the tasks that asynq has got hold their slots. It gives up on one that asynq drops,
// as it does a damaged message.
func (f *feeder) awaitStarts() {
	for giveUp := time.After(longestDequeue); f.starting > 0 || len(f.started) > 0; {
		select {
		case <-f.started:
			f.starting = max(f.starting-1, 0)
		case <-giveUp:
			f.starting = 0
		}
	}
}

// take dequeues for the free slots and learns which batches still wait, in one round trip.
func (f *feeder) take(ctx context.Context, leaseEnd any) error {
	args := []any{f.keys, leaseEnd}
	for _, chosen := range f.slots.choose(f.waiting, mostTaken) {
		args = append(args, chosen.batch)
	}
	reply, err := takeScript.Run(ctx, f.UniversalClient, []string{f.keys + "pending"}, args...).Slice()
	if f.waiting, f.listedAt = nil, time.Now(); err != nil {
		return err
	}
	for _, message := range reply[0].([]any) {
		f.taken = append(f.taken, message.(string))
	}
	for fields := range slices.Chunk(reply[1].([]any), 3) {
		length, _ := strconv.Atoi(fields[2].(string))
		f.waiting = append(f.waiting, &backlog{batch: fields[0].(string), priority: tasks.Priority(fields[1].(string)), length: length})
	}
	return nil
}
