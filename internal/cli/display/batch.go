package display

import (
	"fmt"
	"strings"

	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

// Batch shows where a batch stands.
func Batch(s *Screen, batch tasks.Batch) {
	s.Printf("%s\n", s.Paint(Bold, Line(batch.Name, s.width)))
	s.field("Batch", batch.ID)
	state := fmt.Sprintf("%s, since %s", present.BatchState(batch), clock(batch.CreatedAt))
	switch batch.State {
	case tasks.BatchFinished:
		state = fmt.Sprintf("%s %s, after %s", present.BatchState(batch), clock(batch.FinishedAt), duration(batch.FinishedAt.Sub(batch.CreatedAt)))
	case tasks.BatchPaused:
		state = s.Paint(Yellow, "paused") + "; go on with: redraft resume " + batch.ID
	}
	s.field("State", state)
	if priority := present.Priority(batch); priority != "" {
		s.field("Priority", priority)
	}
	s.field("Labels", lines(strings.Join(present.Labels(batch.Labels), "\n"))...)
	if batch.Reason != "" {
		s.field("Waiting", s.Paint(Yellow, reason(batch)))
	}
	report(s, batch)
	if batch.State != tasks.BatchFinished {
		s.field("Serving", processes(batch.Processes)...)
	}
}

// Summary is what a command that waited prints at its end.
func Summary(s *Screen, batch tasks.Batch) {
	s.Printf("\n")
	report(s, batch)
}

const labelWidth = 9

// field prints lines under a label.
func (s *Screen) field(label string, lines ...string) {
	for _, line := range lines {
		s.Printf("%s %s\n", s.Paint(Dim, Pad(label, labelWidth)), line)
		label = ""
	}
}

// sentences is field for prose. On a terminal, it wraps the lines between words.
func (s *Screen) sentences(label string, texts ...string) {
	var rows []string
	for _, text := range texts {
		if s.terminal {
			rows = append(rows, wrap(text, max(s.width-labelWidth-2, 20), len(text))...)
		} else {
			rows = append(rows, lines(text)...)
		}
	}
	s.field(label, rows...)
}

func processes(live []tasks.Process) []string {
	if len(live) == 0 {
		return []string{"no live worker or reviewer"}
	}
	lines := make([]string, len(live))
	for i, process := range live {
		lines[i] = fmt.Sprintf("%s, pid %d: %s", Line(process.Host, 40), process.PID, present.Roles(process, Count))
	}
	return lines
}

const listRow = "%-36s  %-16s  %-9s  %13s  %9s  %s"

// ListHeader prints the column names for [ListRow].
func ListHeader(s *Screen) {
	s.Printf("%s\n", s.Paint(Dim, fmt.Sprintf(listRow, "BATCH", "SUBMITTED", "STATE", "GOOD/JOBS", "COST", "NAME")))
}

// ListRow shows a batch in one line. Its labels may run past the screen's edge, so that they do not crowd out the name.
func ListRow(s *Screen, batch tasks.Batch) {
	const before = 93 // The columns before the name.
	note := ""
	if n := present.Unreviewed(batch); n > 0 {
		note = fmt.Sprintf(" (%d unreviewed)", n)
	}
	labels := ""
	if pairs := present.Labels(batch.Labels); len(pairs) > 0 {
		labels = "  " + s.Paint(Dim, Line(strings.Join(pairs, " "), 60))
	}
	s.Printf(listRow+"%s\n", batch.ID, clock(batch.CreatedAt), present.BatchState(batch),
		fmt.Sprint(batch.Succeeded(), "/", batch.Total), paid(batch.Usage), Line(batch.Name, max(s.width-before-len(note), 12))+note, labels)
}
