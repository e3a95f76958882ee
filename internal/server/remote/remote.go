// Package remote holds what the API, the dashboard and MCP must agree on: what a caller may submit,
// how much it may send, and how it is refused.
//
// Such a caller holds a token or a pipe, not an account on this host, so it may neither read the
// host's files nor, unless allowed, run commands.
package remote

import (
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/taskfile"
	"github.com/redraft/redraft/tasks"
)

// Parse reads a task file in JSON. It refuses context_files, and check unless allowChecks is set.
// Every error matches redraft.ErrInvalid.
func Parse(data []byte, allowChecks bool) (tasks.Submission, error) {
	submission, err := taskfile.Parse("request", data)
	if err != nil {
		return tasks.Submission{}, fault.Invalid(err)
	}
	if !allowChecks {
		if err := refuseChecks(submission); err != nil {
			return tasks.Submission{}, fault.Invalid(err)
		}
	}
	return submission, nil
}

// refuseChecks sees a check among the file's defaults too, since they have been applied.
func refuseChecks(submission tasks.Submission) error {
	const refusal = `%s %d has a "check", which runs a command; leave it out, or start the server with --allow-checks`
	specs, what := submission.Tasks, "task"
	if len(submission.Steps) > 0 {
		specs, what = submission.Steps, "step"
	}
	for i, s := range specs {
		if s.Check != "" {
			return fault.Invalidf(refusal, what, i+1)
		}
	}
	if submission.Stream == nil {
		return nil
	}
	n := 0
	for s, err := range submission.Stream {
		if err != nil {
			return err
		}
		if n++; s.Check != "" {
			return fault.Invalidf(refusal, what, n)
		}
	}
	return nil
}
