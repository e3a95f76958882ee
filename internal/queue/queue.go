// Package queue delivers jobs to the processes that can work on them: through asynq on Redis, and
// from the ledger's own ready rows in local mode.
//
// A queue only delivers. It may lose a delivery, repeat it or bring it late; the job's record decides
// what a delivery means. Within a lane, batches share a process's slots by the rule in slots.go.
package queue

import (
	"context"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// A Delivery tells a process that a job may be claimed.
type Delivery struct {
	Lane    ledger.Lane
	Job     ledger.JobID
	Attempt int
	Epoch   int
	// Priority is the batch's, as it is stored.
	Priority tasks.Priority
	// Returns counts how often processes that lack a feature of the batch have handed it back.
	Returns int
	// Texts are copies of what the stage consumes. Any that are missing are read from the store.
	Texts loop.Texts
}

// A Consumer takes the deliveries of one lane.
type Consumer struct {
	Lane  ledger.Lane
	Slots int
	// Wants, if set, says whose deliveries to take. Only a local queue can choose.
	Wants func(batch string) bool
	// Handle keeps a slot until it returns. It reports a stall if the slot stood idle because this process
	// cannot start the batch's jobs for now, and the slot then goes to another batch.
	Handle func(Delivery) (stalled bool)
}

// A Queue is safe for concurrent use.
type Queue interface {
	// Send queues a delivery. Sending one that is already queued does nothing.
	Send(ctx context.Context, delivery Delivery) error
	// Pending reports whether a delivery that was sent is still to be delivered.
	Pending(delivery Delivery) (bool, error)
	// Discard removes every delivery of a batch, whatever its epoch, and leaves the others in order. It
	// looks in the given lanes, and in all that the queue has a record of.
	Discard(ctx context.Context, batch string, lanes []ledger.Lane) error
	// Serve passes deliveries to the consumer until ctx ends, and then waits for every Handle to return.
	Serve(ctx context.Context, consumer Consumer) error
	Close() error
}
