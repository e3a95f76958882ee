package display

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

// Table shows jobs one a line, as they come. It shows the start of each output that succeeded, and
// for any other job the reason.
func Table(s *Screen, jobs iter.Seq2[tasks.Job, error]) error {
	const fixed = 33 // The columns beside the name and the result.
	name := min(max((s.width-fixed)/3, 8), 28)
	result := s.width - fixed - name
	if result < len("RESULT") {
		name, result = max(s.width-fixed, 8), 0
	}
	row := func(n, label, state, attempts, text string) string {
		return strings.TrimRight(fmt.Sprintf("%6s  %s  %s  %8s  %s", n, Pad(Line(label, name), name), state, attempts, Line(text, result)), " ")
	}
	s.Printf("%s\n", s.Paint(Dim, row("JOB", "NAME", Pad("STATE", 10), "ATTEMPTS", "RESULT")))
	for job, err := range jobs {
		if err != nil {
			return err
		}
		text := cmp.Or(string(job.Error), job.Feedback)
		if job.State.Succeeded() {
			text = present.Output(job)
		}
		n := fmt.Sprint(present.JobNumber(job.ID))
		s.Printf("%s\n", row(n, job.Name, s.Paint(styleOf(job.State), Pad(present.JobState(job), 10)), fmt.Sprint(job.Attempts), text))
	}
	return nil
}
