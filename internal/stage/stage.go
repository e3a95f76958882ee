// Package stage holds what each stage of an attempt asks, and what it makes of the answer.
//
// A stage is two pure functions: Prepare turns a job into a request, and Apply turns the response into a
// change to the job. Leases, budgets, gates and retries are the engine's, so a stage can be tested with no
// store, queue or clock.
package stage

import (
	"github.com/redraft/redraft/internal/check"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// A Stage is one step of an attempt.
type Stage interface {
	// Prepare returns what to ask.
	Prepare(in Input) Request
	// Apply reads the answer. An error is a [*model.Error], and leaves the job as it is.
	Apply(in Input, response Response) (Result, error)
}

var stages = map[tasks.Stage]Stage{
	tasks.StageGenerate: generate{},
	tasks.StageCheck:    runCheck{},
	tasks.StageScreen:   screen{},
	tasks.StageReview:   review{},
}

// Named returns one of the stages.
func Named(name tasks.Stage) Stage { return stages[name] }

// A Request is for a model or for the sandbox. Exactly one field is set.
type Request struct {
	Model *model.Request
	Check *check.Request
}

// A Response answers a [Request]: Call and Reply a model's, and Check the sandbox's.
type Response struct {
	Call  loop.Call
	Reply model.Reply
	Check tasks.CheckResult
}

// A Result is what a stage adds to its job.
type Result struct {
	// Change updates the job's record. It is called again after each conflict, on the record as it is then.
	Change func(*loop.Job)
	// Texts are the new texts that the record will refer to.
	Texts loop.Texts
}
