// Package remote holds what the API, the dashboard and MCP must agree on: what a caller may submit,
// how much it may send, and how it is refused.
//
// Such a caller holds a token or a pipe, not an account on this host, so it may neither read the
// host's files nor, unless allowed, run commands.
package remote

import (
	"slices"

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
	if allowChecks {
		return submission, nil
	}
	// The file's defaults have been applied, so a check among them shows here too.
	specs, what := submission.Tasks, "task"
	if len(submission.Steps) > 0 {
		specs, what = submission.Steps, "step"
	}
	if i := slices.IndexFunc(specs, func(s tasks.Spec) bool { return s.Check != "" }); i >= 0 {
		return tasks.Submission{}, fault.Invalidf(
			`%s %d has a "check", which runs a command; leave it out, or start the server with --allow-checks`, what, i+1)
	}
	return submission, nil
}
