// Package queue delivers jobs to the processes that can work on them: through asynq on Redis, and
// from the ledger's own ready rows in local mode.
//
// A queue only delivers. It may lose a task, repeat it or bring it late; the job's record decides
// what a delivery means.
package queue

import (
	"context"

	"github.com/redraft/redraft/internal/ledger"
)

// A Task tells a process that a job may be claimed.
type Task struct {
	Lane    ledger.Lane
	Job     ledger.JobID
	Attempt int
	Epoch   int
	// Texts are copies of what the stage consumes. Any that are missing are read from the store.
	Texts ledger.Texts
}

// A Consumer takes the tasks of one lane.
type Consumer struct {
	Lane  ledger.Lane
	Slots int
	// Wants, if set, says whose tasks to take. Only a local queue can choose.
	Wants func(batch string) bool
	// Handle keeps a slot until it returns.
	Handle func(Task)
}

// A Queue is safe for concurrent use.
type Queue interface {
	// Send may be repeated.
	Send(ctx context.Context, task Task) error
	// Pending reports whether a task that was sent is still to be delivered.
	Pending(task Task) (bool, error)
	// Discard removes every task of a batch, whatever its epoch, and leaves the others in order. It
	// looks in the given lanes, and in all that the queue has a record of.
	Discard(ctx context.Context, batch string, lanes []ledger.Lane) error
	// Serve delivers tasks until ctx ends, and then waits for every Handle to return.
	Serve(ctx context.Context, consumer Consumer) error
	Close() error
}
