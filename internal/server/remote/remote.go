// Package remote holds what the API, the dashboard and MCP must agree on: what a caller may submit,
// how much it may send, and how it is refused.
//
// Such a caller holds a token or a pipe, not an account on this host, so it may neither read the
// host's files nor, unless allowed, run commands.
package remote

import (
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/taskfile"
	"github.com/redraft/redraft/tasks"
)

// Request stands for the caller's task file in errors.
const Request = "request"

// Parse reads a task file in JSON. It refuses the fields that the tables in package spec do not allow.
// Every error matches redraft.ErrInvalid.
func Parse(data []byte, allowChecks bool) (tasks.Submission, error) {
	submission, err := taskfile.Parse(Request, data)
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

// ParseWithRows is [Parse] for tasks that are repeated over an uploaded table. The caller closes the input.
func ParseWithRows(data []byte, rows taskfile.Upload, allowChecks bool) (*taskfile.Input, error) {
	input, err := rows.Repeat(Request, data)
	if err == nil && !allowChecks {
		if err = refuseChecks(input.Submission); err != nil {
			input.Close()
		}
	}
	if err != nil {
		return nil, fault.Invalid(err)
	}
	return input, nil
}

const needsChecks = `has a %q, which runs a command; leave it out, or start the server with --allow-checks`

// refuseChecks refuses the fields that need --allow-checks. It sees those among the file's defaults too,
// since they have been applied.
func refuseChecks(submission tasks.Submission) error {
	if name := checkField(spec.BatchFields, &submission); name != "" {
		return fault.Invalidf("the batch "+needsChecks, name)
	}
	const refusal = "%s %d " + needsChecks
	specs, what := submission.Tasks, "task"
	if len(submission.Steps) > 0 {
		specs, what = submission.Steps, "step"
	}
	for i, s := range specs {
		if name := checkField(spec.TaskFields, &s); name != "" {
			return fault.Invalidf(refusal, what, i+1, name)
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
		n++
		if name := checkField(spec.TaskFields, &s); name != "" {
			return fault.Invalidf(refusal, what, n, name)
		}
	}
	return nil
}

// checkField returns the name of the first field of v that needs --allow-checks, or "".
func checkField[T any](table spec.Table[T], v *T) string {
	for _, field := range table {
		if field.Remote == spec.WithChecks && field.IsSet(v) {
			return field.Name
		}
	}
	return ""
}
