package taskfile

import (
	"fmt"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// A small request can stand for a huge batch, since every task gets its own copy of the defaults.
// Steps have the lower limit because they are one record, which each process reads whole.
const (
	maxRequestStepBytes = 32 << 20
	maxRequestTaskBytes = 256 << 20
	// maxRequestHeld is the most tasks of a request that are kept in memory. More are streamed.
	maxRequestHeld = 1000
)

const useCLI = `, or submit it with "redraft enqueue -f"`

// countExpanded adds a task to what the input expands to, and refuses the one that passes the limit.
func (l *loader) countExpanded(s tasks.Spec) error {
	var limit int
	var what, fix string
	switch {
	case l.remote && l.isPipeline():
		limit, what, fix = maxRequestStepBytes, "a pipeline in a request", "give long texts only to the steps that need them"+useCLI
	case l.remote:
		limit, what, fix = maxRequestTaskBytes, "a request", "split the batch"+useCLI
	case l.isPipeline() || l.templated:
		limit, what, fix = spec.MaxTemplateBytes, "steps or repeated tasks", "put shared text in context_files, which are stored once"
	default:
		return nil // A file's tasks are streamed, so only the store's room bounds them.
	}
	size, _ := spec.Footprint(s) // Only an invalid task cannot be encoded, and validation says why.
	if l.expanded += size; l.expanded > limit {
		return fmt.Errorf("expands past %d MiB with its defaults filled in, the limit for %s; %s", limit>>20, what, fix)
	}
	return nil
}

// checkFilled refuses a request whose rows have taken it past the limit.
func (l *loader) checkFilled() error {
	if l.remote && l.filled > maxRequestTaskBytes {
		return fmt.Errorf("expands past %d MiB with its rows filled in, the limit for a request; split the rows%s", maxRequestTaskBytes>>20, useCLI)
	}
	return nil
}
