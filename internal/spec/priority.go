package spec

import (
	"strings"

	"github.com/redraft/redraft/tasks"
)

// StoredPriority returns a priority in lower case. The normal one is stored as none, so it needs no feature.
func StoredPriority(written tasks.Priority) tasks.Priority {
	if priority := tasks.Priority(strings.ToLower(strings.TrimSpace(string(written)))); priority != tasks.PriorityNormal {
		return priority
	}
	return ""
}

func priorityProblem(s *tasks.Submission) string {
	switch StoredPriority(s.Priority) {
	case tasks.PriorityHigh, "", tasks.PriorityLow:
		return ""
	}
	return Quote(string(s.Priority)) + " is not a priority; write high, normal or low"
}
