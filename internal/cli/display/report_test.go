package display

import (
	"strings"
	"testing"

	"github.com/redraft/redraft/tasks"
)

func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

func TestAnUnreviewedResultIsNeverCalledApproved(t *testing.T) {
	var out strings.Builder
	s := &Screen{to: &out, width: 120}
	job := tasks.Job{ID: "b.1", State: tasks.Completed, Unreviewed: true, History: []tasks.Attempt{
		{Screen: &tasks.Verdict{Feedback: "Too long."}}, {ScreenError: "not JSON"}, {Screen: &tasks.Verdict{Approved: true}},
	}}
	batch := tasks.Batch{ID: "b", Total: 2, Counts: map[tasks.State]int{tasks.Completed: 2}, Report: tasks.Report{
		ApprovedAt: []int{2}, CostPerApprovedUSD: new(0.5), SavedByScreener: 1, Models: []tasks.ModelUsage{{}}, SpotCheck: &tasks.SpotCheck{Unreviewed: 2},
	}}
	Job(s, job)
	Batch(s, batch)
	ListRow(s, batch)
	if err := Table(s, func(yield func(tasks.Job, error) bool) { yield(job, nil) }); err != nil {
		t.Fatal(err)
	}
	says(t, out.String(), "redraft retry b.1 --unreviewed", "rejected it\n  │ Too long.", "no verdict\n  │ not JSON", "let it through",
		"2 completed unreviewed", "redraft retry b --unreviewed", "1 review by the screener", "(2 unreviewed)", "  unreviewed  ")
	if text := strings.ToLower(out.String()); strings.Contains(text, "approved") || strings.Contains(text, "passed") {
		t.Errorf("it claims a review:\n%s", out.String())
	}
}

func TestTheCostOfAResultHasItsShareOfTheSubscription(t *testing.T) {
	var out strings.Builder
	Summary(&Screen{to: &out, width: 120}, tasks.Batch{
		Total: 2, Counts: map[tasks.State]int{tasks.Approved: 2}, Usage: tasks.Usage{CostUSD: new(1.0), SubscriptionUSD: 8},
		Report: tasks.Report{CostPerApprovedUSD: new(0.5), Models: []tasks.ModelUsage{{}}},
	})
	says(t, out.String(), "$0.50 for each approved result, plus $4.00 on the subscription")
}

func TestReuseAdviceAndForecastShowWithoutAnyCall(t *testing.T) {
	var out strings.Builder
	Summary(&Screen{to: &out, width: 120}, tasks.Batch{ReasonCode: tasks.ReasonTrial, Report: tasks.Report{
		Reused: 3, Advice: []string{"Try a screener."}, Forecast: &tasks.Forecast{CostUSD: new(4.0), Seconds: 90},
	}})
	says(t, out.String(), "3 drafts of an earlier batch", "Try a screener.", "about $4.00 and take about 1m30s")
}

func TestTokensSayWhatACacheDid(t *testing.T) {
	says(t, tokens(tasks.Tokens{Input: 1000, Cached: 900, CacheWrite: 40, Output: 5}), "1000 in (900 cached, 40 written to cache), 5 out")
	says(t, tokens(tasks.Tokens{Input: 1000, Output: 5}), "1000 in, 5 out")
}
