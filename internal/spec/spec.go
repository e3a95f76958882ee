// Package spec holds the rules for a task: its defaults, its limits, what makes it valid, and how
// a row fills it in. [TaskFields] and [BatchFields] describe every field once, for all the ways
// to submit.
package spec

import (
	"cmp"
	"time"

	"github.com/redraft/redraft/tasks"
)

// The limits of a batch.
const (
	MaxJobs      = 1_000_000
	MaxTaskBytes = 4 << 20
	MaxSteps     = 1000
	MaxRetries   = 20
)

const (
	defaultRetries      = 2
	defaultCheckTimeout = tasks.Duration(time.Minute)
)

// Resolve writes out the defaults for retries, review and the check's time limit, so that a stored task
// keeps its meaning if a later release changes them. AutoRetry is folded into MaxRetries.
func Resolve(s tasks.Spec) tasks.Spec {
	switch {
	case s.AutoRetry != nil && !*s.AutoRetry:
		s.MaxRetries = new(0)
	case s.MaxRetries == nil:
		s.MaxRetries = new(defaultRetries)
	}
	s.AutoRetry = nil
	s.OutputFiles = tidyPaths(s.OutputFiles)
	s.Review = new(s.Review == nil || *s.Review)
	if s.Check != "" {
		s.CheckTimeout = cmp.Or(s.CheckTimeout, defaultCheckTimeout)
	}
	return s
}

// DraftFile is the name under which a check finds the draft.
func DraftFile(s tasks.Spec) string { return cmp.Or(s.OutputFile, "output.txt") }
