package queue

import (
	"context"
	_ "embed" // For the script.
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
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

// errDequeueAgain has asynq dequeue again at once. Told that the lane is empty, it would sleep first.
var errDequeueAgain = errors.New("no slot has come free yet")

// A feeder is the Redis client of one asynq server, and answers its dequeues and acknowledgements. Left to itself,
// asynq takes the oldest task, with one round trip to take it and one to acknowledge it. A feeder takes one for every
// free slot at once, from the batches that the slots choose, and never one that would have to wait.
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

	mu sync.Mutex
	// finished are the ids of the tasks that the next take acknowledges.
	finished []any

	// asynq dequeues from one goroutine, so the rest need no lock.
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

// EvalSha is how asynq runs its scripts. Their keys tell them apart.
func (f *feeder) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *goredis.Cmd {
	switch {
	case len(keys) > 0 && keys[0] == f.keys+"pending":
		return goredis.NewCmdResult(f.dequeue(ctx, args[0]))
	case len(keys) > 2 && keys[0] == f.keys+"active" && strings.HasPrefix(keys[2], f.keys+"t:") && f.acknowledgeLater(args[0]):
		return goredis.NewCmdResult("OK", nil)
	}
	return f.UniversalClient.EvalSha(ctx, sha, keys, args...)
}

// acknowledgeLater has the next take remove a finished task, and reports false if there will be none.
func (f *feeder) acknowledgeLater(id any) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.serving.Err() != nil {
		return false
	}
	f.finished = append(f.finished, id)
	return true
}

func (f *feeder) dequeue(ctx context.Context, leaseEnd any) (message string, err error) {
	if len(f.taken) == 0 {
		if err := f.refill(ctx, leaseEnd); err != nil {
			return "", err
		}
	}
	message = f.taken[0]
	f.taken, f.starting = slices.Delete(f.taken, 0, 1), f.starting+1
	return message, nil
}

// refill takes deliveries for the free slots. If the lane is empty, it waits until the next poll is due, less
// the wait that asynq adds, and returns [goredis.Nil].
func (f *feeder) refill(ctx context.Context, leaseEnd any) error {
	waits, cancel := context.WithTimeout(f.serving, longestDequeue)
	defer cancel()
	for f.awaitStarts(); f.slots.awaitFree(waits); {
		if time.Since(f.listedAt) > quickestPoll {
			f.waiting = nil // A batch may have come since, so the slots cannot choose yet.
		}
		switch err := f.take(ctx, leaseEnd, min(f.slots.free(), mostTaken)); {
		case err != nil: // The sweeper reports a Redis in trouble, once.
			pause(waits, failurePause, nil)
			return goredis.Nil
		case len(f.taken) > 0:
			f.polling.sawDelivery(time.Now())
			return nil
		case len(f.waiting) == 0:
			pause(waits, f.polling.interval(time.Now())-quickestPoll, nil)
			return goredis.Nil
		}
	}
	closing := f.serving.Err() != nil
	_ = f.take(ctx, leaseEnd, 0) // It only acknowledges.
	if closing {
		ring(f.emptied)
		return goredis.Nil
	}
	return errDequeueAgain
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

// take acknowledges the finished tasks, dequeues up to count and learns which batches still wait, in one round
// trip. If that fails, asynq delivers the finished ones again a minute or two later, and their epochs rule them out.
func (f *feeder) take(ctx context.Context, leaseEnd any, count int) error {
	f.mu.Lock()
	finished := f.finished
	f.finished = nil
	f.mu.Unlock()
	if count == 0 && len(finished) == 0 {
		return nil
	}
	args := append([]any{f.keys, leaseEnd, count, len(finished)}, finished...)
	for _, chosen := range f.slots.choose(f.waiting, count) {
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
