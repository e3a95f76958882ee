package rig

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redraft/redraft/tasks"
)

// Tasks writes a task file with the tasks #1 to #n, and returns its name.
func (r *Rig) Tasks(n int) string {
	r.t.Helper()
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, "Write #%d\n", i+1)
	}
	return r.WriteFile(fmt.Sprintf("%d-tasks.txt", n), lines.String())
}

// Enqueue submits a batch, and returns its id.
func (r *Rig) Enqueue(args ...string) string {
	r.t.Helper()
	return strings.TrimSpace(r.Run(append([]string{"enqueue"}, args...)...).Exits(0).Stdout)
}

// Serve starts a worker or a reviewer, and returns once it is on the list of live processes.
func (r *Rig) Serve(role string, args ...string) *Process {
	r.t.Helper()
	p := r.Launch(r.Command(Program(r.t, role), args...))
	p.AwaitStderr("serving")
	return p
}

// Fleet starts a worker and a reviewer.
func (r *Rig) Fleet() (worker, reviewer *Process) {
	r.t.Helper()
	return r.Serve("worker"), r.Serve("reviewer")
}

// Staff lets run, resume and retry finish on either back end: on Redis, where they only wait, it
// starts a fleet.
func (r *Rig) Staff() {
	r.t.Helper()
	if r.env["REDRAFT_REDIS_URL"] != "" {
		r.Fleet()
	}
}

// Batch returns a batch's status.
func (r *Rig) Batch(id string) tasks.Batch {
	r.t.Helper()
	return One[tasks.Batch](r.Run("status", id, "--json").Exits(0))
}

// Batches lists the batches, newest first.
func (r *Rig) Batches() []tasks.Batch {
	r.t.Helper()
	return Lines[tasks.Batch](r.Run("list", "--json").Exits(0))
}

// Job returns a job's status.
func (r *Rig) Job(id string) tasks.Job {
	r.t.Helper()
	return One[tasks.Job](r.Run("status", id, "--json").Exits(0))
}

// Jobs returns a batch's results so far.
func (r *Rig) Jobs(id string) []tasks.Job {
	r.t.Helper()
	return Lines[tasks.Job](r.Run("results", id).Exits(0))
}

// Finish waits until a batch has finished or paused, and wants the exit code of that.
func (r *Rig) Finish(id string, code int) tasks.Batch {
	r.t.Helper()
	return One[tasks.Batch](r.Run("status", id, "--wait", "--json").Exits(code))
}

// Await returns the first status of a batch that meets a condition.
func (r *Rig) Await(id, what string, met func(tasks.Batch) bool) tasks.Batch {
	r.t.Helper()
	// Each look costs a process, so looks are few.
	for deadline := time.Now().Add(hangGuard); ; time.Sleep(200 * time.Millisecond) {
		batch := r.Batch(id)
		if met(batch) {
			return batch
		}
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting until %s; the batch is %s with %v, and waits for %q", what, batch.State, batch.Counts, batch.Reason)
		}
	}
}

// AwaitCount waits until exactly n of a batch's jobs are in a state.
func (r *Rig) AwaitCount(id string, n int, state tasks.State) tasks.Batch {
	r.t.Helper()
	return r.Await(id, fmt.Sprintf("%d jobs are %s", n, state), func(b tasks.Batch) bool { return b.Counts[state] == n })
}

// AwaitReason waits until a batch waits for one of the reasons.
func (r *Rig) AwaitReason(id string, codes ...tasks.ReasonCode) tasks.Batch {
	r.t.Helper()
	return r.Await(id, fmt.Sprint("it waits for ", codes), func(b tasks.Batch) bool { return slices.Contains(codes, b.ReasonCode) })
}
