package display

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

// Batch shows where a batch stands.
func Batch(s *Screen, batch tasks.Batch) {
	s.Printf("%s\n", s.Paint(Bold, Line(batch.Name, s.width)))
	s.field("Batch", batch.ID)
	state := fmt.Sprintf("%s, since %s", batch.State, clock(batch.CreatedAt))
	switch batch.State {
	case tasks.BatchFinished:
		state = fmt.Sprintf("finished %s, after %s", clock(batch.FinishedAt), duration(batch.FinishedAt.Sub(batch.CreatedAt)))
	case tasks.BatchPaused:
		state = s.Paint(Yellow, "paused") + "; go on with: redraft resume " + batch.ID
	}
	s.field("State", state)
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

// field prints lines under a label.
func (s *Screen) field(label string, lines ...string) {
	for _, line := range lines {
		s.Printf("%s %s\n", s.Paint(Dim, Pad(label, 9)), line)
		label = ""
	}
}

func report(s *Screen, batch tasks.Batch) {
	s.field("Jobs", Counts(s, batch))
	if len(batch.Report.Models) == 0 && batch.SetAsideUSD == 0 {
		return
	}
	s.field("Passed", passes(batch.Report)...)
	s.field("Saved", savings(batch.Report)...)
	total := cost(batch.Usage)
	if batch.Budget > 0 {
		total += "; the budget is " + present.Dollars(batch.Budget)
	}
	s.field("Cost", total)
	if batch.SetAsideUSD > 0 {
		s.field("", present.Dollars(batch.SetAsideUSD)+" set aside for calls that were cut off and may have been billed")
	}
	if batch.CostUSD == nil {
		s.field("", "set REDRAFT_PRICES=MODEL=IN/OUT to see it next time")
	}
	if each := batch.Report.CostPerApprovedUSD; each != nil && *each > 0 && batch.Total > 1 {
		s.field("", present.Dollars(*each)+" for each approved result")
	}
	s.field("Calls", models(batch.Report.Models)...)
	s.field("Estimate", estimate(batch)...)
}

func passes(report tasks.Report) []string {
	var parts []string
	for i, count := range report.ApprovedAt {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d at attempt %d", count, i+1))
		}
	}
	return joined(parts)
}

func savings(report tasks.Report) []string {
	var parts []string
	if report.SavedByChecks > 0 {
		parts = append(parts, Count(report.SavedByChecks, "review")+" by checks")
	}
	if report.SavedByRepeats > 0 {
		parts = append(parts, Count(report.SavedByRepeats, "review")+" by repeated drafts")
	}
	return joined(parts)
}

// joined makes one line of parts, or no line of none.
func joined(parts []string) []string {
	if len(parts) == 0 {
		return nil
	}
	return []string{strings.Join(parts, ", ")}
}

func models(uses []tasks.ModelUsage) []string {
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, use := range uses {
		price := paid(use.Usage)
		if use.SubscriptionUSD > 0 {
			price = present.Dollars(use.SubscriptionUSD) + " list"
		}
		fmt.Fprintf(columns, "%d %s\t%s\t%s\t%s\n", use.Calls, use.Stage, Line(use.Model, 40), tokens(use.Tokens), price)
	}
	_ = columns.Flush() // Writing to a Builder cannot fail.
	return strings.Split(strings.TrimSpace(table.String()), "\n")
}

// estimate compares the batch, at list prices, with the reviewer's model doing the work alone, whichever
// was cheaper.
func estimate(batch tasks.Batch) []string {
	alone := batch.Report.ReviewerAloneUSD
	if alone == nil {
		return nil
	}
	lines := []string{"about " + present.Dollars(*alone) + " for the reviewer's model to write these results itself"}
	if batch.CostUSD == nil {
		return lines
	}
	spent, comparison := *batch.CostUSD+batch.SubscriptionUSD, "less"
	if spent >= *alone {
		comparison = "more"
	}
	return append(lines, fmt.Sprintf("drafting and reviewing cost %s: %s at list prices", comparison, present.Dollars(spent)))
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

const listRow = "%-36s  %-16s  %-8s  %13s  %9s  %s"

// ListHeader prints the column names for [ListRow].
func ListHeader(s *Screen) {
	s.Printf("%s\n", s.Paint(Dim, fmt.Sprintf(listRow, "BATCH", "SUBMITTED", "STATE", "GOOD/JOBS", "COST", "NAME")))
}

// ListRow shows a batch in one line.
func ListRow(s *Screen, batch tasks.Batch) {
	const before = 92 // The columns before the name.
	s.Printf(listRow+"\n", batch.ID, clock(batch.CreatedAt), batch.State,
		fmt.Sprint(batch.Succeeded(), "/", batch.Total), paid(batch.Usage), Line(batch.Name, max(s.width-before, 12)))
}
