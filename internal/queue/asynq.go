package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/hibiken/asynq"
	goredis "github.com/redis/go-redis/v9"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// forever switches off asynq's own time-out. A job's lease does that work.
const forever = 365 * 24 * time.Hour

// registeredQueues is asynq's set of the names of all queues.
const registeredQueues = "asynq:queues"

// Asynq delivers through asynq queues named NAMESPACE:STAGE:PROVIDER.
type Asynq struct {
	namespace string
	redis     goredis.UniversalClient
	client    *asynq.Client
	inspector *asynq.Inspector
}

// NewAsynq takes over a client, which it closes with itself.
func NewAsynq(redis goredis.UniversalClient, namespace string) *Asynq {
	return &Asynq{
		namespace: namespace,
		redis:     redis,
		client:    asynq.NewClientFromRedisClient(redis),
		inspector: asynq.NewInspectorFromRedisClient(redis),
	}
}

type payload struct {
	Job      string         `json:"job"`
	Attempt  int            `json:"attempt"`
	Epoch    int            `json:"epoch"`
	Texts    loop.Texts     `json:"texts"`
	Returns  int            `json:"returns,omitempty"`
	Priority tasks.Priority `json:"priority,omitempty"`
}

func (q *Asynq) name(lane ledger.Lane) string { return q.namespace + ":" + string(lane) }

// keyPrefix is the start of an asynq queue's keys.
func keyPrefix(queue string) string { return "asynq:{" + queue + "}:" }

// taskID differs for a delivery that is handed back, because asynq still holds the task that brought it.
// The scripts read the batch from its start, and the priority from its end.
func taskID(delivery Delivery) string {
	id := fmt.Sprintf("%s:%d:%s:%d", delivery.Job, delivery.Attempt, delivery.Lane.Stage(), delivery.Epoch)
	if delivery.Returns > 0 {
		id += fmt.Sprintf(":%d", delivery.Returns)
	}
	if delivery.Priority != "" {
		id += ":" + string(delivery.Priority)
	}
	return id
}

// Send implements [Queue].
func (q *Asynq) Send(ctx context.Context, delivery Delivery) error {
	encoded, err := json.Marshal(payload{delivery.Job.String(), delivery.Attempt, delivery.Epoch, delivery.Texts, delivery.Returns, delivery.Priority})
	if err != nil {
		return err
	}
	_, err = q.client.EnqueueContext(ctx, asynq.NewTask(delivery.Lane.Stage().TaskType(), encoded),
		asynq.Queue(q.name(delivery.Lane)), asynq.TaskID(taskID(delivery)), asynq.MaxRetry(math.MaxInt32), asynq.Timeout(forever))
	if errors.Is(err, asynq.ErrTaskIDConflict) {
		return nil
	}
	return err
}

// Pending implements [Queue].
func (q *Asynq) Pending(delivery Delivery) (bool, error) {
	info, err := q.inspector.GetTaskInfo(q.name(delivery.Lane), taskID(delivery))
	if errors.Is(err, asynq.ErrQueueNotFound) {
		// asynq registers a queue once for each client, so a Redis that has lost its data never hears
		// of it again. Every delivery in it would then count as missing, and be sent over and over.
		if err := q.redis.SAdd(context.Background(), registeredQueues, q.name(delivery.Lane)).Err(); err != nil {
			return false, err
		}
		info, err = q.inspector.GetTaskInfo(q.name(delivery.Lane), taskID(delivery))
	}
	if errors.Is(err, asynq.ErrTaskNotFound) {
		return false, nil
	}
	return err == nil && info.State == asynq.TaskStatePending, err
}

// Serve implements [Queue].
func (q *Asynq) Serve(ctx context.Context, consumer Consumer) error {
	feeder := newFeeder(ctx, q.redis, q.name(consumer.Lane), consumer.Slots)
	server := asynq.NewServerFromRedisClient(feeder, asynq.Config{
		Queues: map[string]int{q.name(consumer.Lane): 1},
		// The feeder keeps to the slots. With one to spare, asynq calls it even while all are busy.
		Concurrency:       consumer.Slots + 1,
		TaskCheckInterval: quickestPoll,
		ShutdownTimeout:   time.Second,
		LogLevel:          asynq.FatalLevel, // The sweeper reports a Redis in trouble, once.
	})
	// asynq lets go of a handler whose own lease lapses, as it does when Redis is away for long. The
	// handler still holds a paid reply, so it is counted here, and keeps its slot.
	var handlers sync.RWMutex
	err := server.Start(asynq.HandlerFunc(func(_ context.Context, task *asynq.Task) error {
		if !handlers.TryRLock() {
			return nil // The lane is closing. The sweeper will send the delivery again.
		}
		defer handlers.RUnlock()
		delivery, ok := decodeDelivery(consumer.Lane, task.Payload())
		giveBack, stalled := feeder.slots.take(delivery.Job.Batch, delivery.Priority), false
		defer func() { giveBack(stalled) }()
		if ring(feeder.started); !ok {
			return asynq.RevokeTask
		}
		stalled = consumer.Handle(delivery)
		return nil
	}))
	if err != nil {
		return err
	}
	<-ctx.Done()
	pause(context.WithoutCancel(ctx), longestDequeue, feeder.emptied) // What was taken goes to its handlers, which give it back.
	server.Stop()
	handlers.Lock()
	defer handlers.Unlock()
	server.Shutdown()
	return nil
}

func decodeDelivery(lane ledger.Lane, encoded []byte) (_ Delivery, ok bool) {
	p := payload{Texts: loop.Texts{}}
	if json.Unmarshal(encoded, &p) != nil || p.Texts == nil {
		return Delivery{}, false
	}
	id, ok := ledger.ParseID(p.Job)
	return Delivery{Lane: lane, Job: id, Attempt: p.Attempt, Epoch: p.Epoch, Priority: p.Priority, Returns: p.Returns, Texts: p.Texts}, ok && id.N > 0
}

// Close implements [Queue].
func (q *Asynq) Close() error { return q.redis.Close() }
