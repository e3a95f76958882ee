package dashboard

import (
	"fmt"
	"math"
	"slices"

	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

// A share is one state's part of a progress bar. Start and Width are percentages.
type share struct {
	State tasks.State
	// Label is what follows Count in a legend.
	Label        string
	Count        int
	Start, Width float64
}

// Class gives the share its colour. Completed jobs do not take that of approved ones if any is unreviewed.
func (s share) Class() string {
	if s.Label != string(s.State) {
		return "unreviewed"
	}
	return string(s.State)
}

// shares lists the states that some job is in, the furthest along first.
func shares(batch tasks.Batch) []share {
	var parts []share
	before := 0
	for _, state := range present.States(batch) {
		n := batch.Counts[state]
		parts = append(parts, share{state, present.StateOfJobs(batch, state), n, percent(before, batch.Total), percent(n, batch.Total)})
		before += n
	}
	return parts
}

// A bar is one line of a chart. Width is a percentage.
type bar struct {
	Label, Value, Note, Class string
	Width                     float64
}

// Approvals charts the attempt that gave each result, beside the jobs that were rejected.
func (b batchPage) Approvals() []bar {
	judged := b.Succeeded() + b.Rejected()
	if judged == 0 {
		return nil
	}
	longest := slices.Max(append([]int{b.Rejected()}, b.Report.ApprovedAt...))
	barOf := func(label, class string, n int) bar {
		return bar{label, number(n), fmt.Sprintf("%.0f%%", percent(n, judged)), class, percent(n, longest)}
	}
	class := "approved"
	if b.Unreviewed() > 0 {
		class = "completed"
	}
	var bars []bar
	for i, n := range b.Report.ApprovedAt {
		bars = append(bars, barOf(fmt.Sprint("Attempt ", i+1), class, n))
	}
	if n := b.Rejected(); n > 0 {
		bars = append(bars, barOf("Rejected", "rejected", n))
	}
	return bars
}

// An estimate compares a batch, at list prices, with the reviewer's model doing the work alone.
type estimate struct {
	Alone float64
	// Bars and Comparison are empty if the batch's own cost is unknown.
	Bars       []bar
	Comparison string
	// Saving is negative after a loss, and Percent is its size as a part of Alone.
	Saving, Percent float64
}

// Loss is what the batch cost beyond the estimate.
func (e estimate) Loss() float64 { return -e.Saving }

func (b batchPage) Estimate() *estimate {
	if b.Report.ReviewerAloneUSD == nil {
		return nil
	}
	e := &estimate{Alone: *b.Report.ReviewerAloneUSD}
	if b.CostUSD == nil {
		return e
	}
	spent := *b.CostUSD + b.SubscriptionUSD
	e.Saving, e.Percent = e.Alone-spent, math.Abs(percent(e.Alone-spent, e.Alone))
	longest := max(spent, e.Alone)
	e.Bars = []bar{
		{Label: "This batch", Value: present.Dollars(spent), Class: "running", Width: percent(spent, longest)},
		{Label: "Reviewer alone (estimate)", Value: "≈ " + present.Dollars(e.Alone), Class: "estimated", Width: percent(e.Alone, longest)},
	}
	switch {
	case spent > e.Alone:
		e.Comparison = "about " + present.Dollars(spent-e.Alone) + " more than"
	case spent < e.Alone:
		e.Comparison = "about " + present.Dollars(e.Alone-spent) + " less than"
	default:
		e.Comparison = "the same as"
	}
	return e
}

func percent[N int | float64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * float64(part) / float64(whole)
}
