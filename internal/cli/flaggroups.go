package cli

import (
	"slices"

	"github.com/redraft/redraft/internal/spec"
)

const (
	draftGroup  = "The draft:"
	reviewGroup = "The review:"
	batchGroup  = "The batch:"
	otherGroup  = "This process:"
)

// flagGroups lays out the help of run and enqueue. A flag that is not named here is listed all the same,
// in its [unplacedGroup].
var flagGroups = []struct {
	title string
	flags []string
}{
	{"Start with these:", []string{"file", "rows", "criteria", "check", "budget"}},
	{"The results:", []string{"out", "table", "json", "force"}},
	{"Trying first, and spending less:", []string{"dry-run", "first", "reuse", "spot-check", "screener"}},
	{draftGroup, []string{"model", "system", "context-file", "attach", "output-schema", "output-file", "max-retries", "escalate-to"}},
	{reviewGroup, []string{"reviewer", "review-effort", "no-review", "require-approval"}},
	{"Changing a project:", []string{"workspace", "each", "output-files", "final-check", "apply"}},
	{"Reading the input:", []string{"sheet", "encoding"}},
	{batchGroup, []string{"key"}},
	{otherGroup, nil},
}

// unplacedGroup chooses a group for a flag that [flagGroups] does not name, by the field that the flag sets. It returns
// "" for a flag that is named there.
func unplacedGroup(flag string) string {
	for _, group := range flagGroups {
		if slices.Contains(group.flags, flag) {
			return ""
		}
	}
	for _, field := range spec.TaskFields {
		switch {
		case field.Flag.Name != flag:
		case field.Shapes == spec.Judging:
			return reviewGroup
		default:
			return draftGroup
		}
	}
	for _, field := range spec.BatchFields {
		if field.Flag.Name == flag {
			return batchGroup
		}
	}
	return otherGroup
}
