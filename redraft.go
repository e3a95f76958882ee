// Package redraft is a job queue for work that a cheap model drafts and Claude reviews.
//
// A worker drafts, the task's own check runs, a reviewer judges, and a rejected draft goes back with
// the feedback. Only an explicit approval approves, and a stored reply is never paid for again.
//
// [Open] returns a [Client], which keeps its jobs in one local file or, for a fleet, in Redis.
// [Client.Run], [Client.RunParallel] and [Client.Pipeline] submit work and wait for it.
// [Client.Enqueue] and [Client.Work] do the same from separate processes. Package
// [github.com/redraft/redraft/tasks] has the types that go in and come out.
//
// Wherever a method takes an id, "last" names the newest batch in local mode, and "last.N" its jobs.
package redraft

import "github.com/redraft/redraft/internal/fault"

// Test for these with [errors.Is]. Each error's own message names the cause and the fix.
var (
	// ErrInvalid marks bad input or a bad setting. Nothing was enqueued.
	ErrInvalid = fault.ErrInvalid
	// ErrNotFound marks an id that names no batch or job.
	ErrNotFound = fault.ErrNotFound
	// ErrConflict marks a request that the state of a batch or job rules out.
	ErrConflict = fault.ErrConflict
	// ErrNeedsPerson marks work that cannot move until someone logs in, adds credit, raises a budget, gives an approval
	// or accepts a trial. No work is lost: [Client.Resume] goes on from there.
	ErrNeedsPerson = fault.ErrNeedsPerson
)
