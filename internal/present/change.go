package present

import (
	"maps"
	"slices"
	"strings"

	"github.com/redraft/redraft/tasks"
)

// Output returns what stands for a job's result in a list: its text or, for a change, the files that it touches.
func Output(job tasks.Job) string {
	switch {
	case job.Files == nil:
		return job.FinalOutput
	case len(job.Files) == 0:
		return "No change is needed."
	}
	return "Changes " + strings.Join(slices.Sorted(maps.Keys(job.Files)), ", ")
}
