package display

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

func report(s *Screen, batch tasks.Batch) {
	s.field("Jobs", Counts(s, batch))
	if reused := batch.Report.Reused; reused > 0 {
		s.field("Reused", Count(reused, "draft")+" of an earlier batch")
	}
	s.sentences("Sample", present.SpotCheck(batch)...)
	if present.Unreviewed(batch) > 0 {
		s.field("", "Have the rest reviewed with: "+present.HaveReviewed(batch.ID))
	}
	if len(batch.Report.Models) > 0 || batch.SetAsideUSD > 0 {
		spending(s, batch)
	}
	s.sentences("Advice", batch.Report.Advice...)
	s.sentences("Forecast", present.Forecast(batch, duration))
}

func spending(s *Screen, batch tasks.Batch) {
	label, result := "Passed", "approved result"
	if present.Unreviewed(batch) > 0 {
		label, result = "Results", "result, reviewed or not"
	}
	s.field(label, passes(batch.Report)...)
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
		text := present.Dollars(*each) + " for each " + result
		if batch.SubscriptionUSD > 0 {
			text += ", plus " + present.Dollars(batch.SubscriptionUSD/float64(batch.Succeeded())) + " on the subscription"
		}
		s.field("", text)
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
	if report.SavedByScreener > 0 {
		parts = append(parts, Count(report.SavedByScreener, "review")+" by the screener")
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
