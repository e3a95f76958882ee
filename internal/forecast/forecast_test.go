package forecast

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/spotcheck"
	"github.com/redraft/redraft/tasks"
)

// trialOf has 10 of 1,000 jobs. Each draft takes 2 s and costs 1, and each review 4 s and 10.
func trialOf(change func(n int, job *loop.Job)) Trial {
	trial := Trial{Units: 10, Rest: 990, Critical: func(int) bool { return false }}
	for n := range 10 {
		at := func(second int) time.Time { return time.Unix(int64(10*n+second), 0) }
		job := &loop.Job{History: []loop.Attempt{{
			Call:    loop.Call{Stage: tasks.StageGenerate, Cost: loop.Dollars(1), Started: at(0), Finished: at(2)},
			Review:  &loop.Call{Stage: tasks.StageReview, Cost: loop.Dollars(10), Started: at(2), Finished: at(6)},
			Verdict: &loop.Verdict{Approved: true},
		}}}
		change(n, job)
		trial.Sample = append(trial.Sample, []*loop.Job{job})
	}
	return trial
}

func TestATrialScalesOnlyWhatRepeats(t *testing.T) {
	plan := spotcheck.New(1000, 0.05, "")
	for name, c := range map[string]struct {
		change       func(n int, job *loop.Job)
		plan         *spotcheck.Plan
		usd, seconds float64
	}{
		"plain":   {func(int, *loop.Job) {}, nil, 11000, 1000},
		"sampled": {func(int, *loop.Job) {}, &plan, 1100 + 9900*plan.Chance, 10 + 990*plan.Chance},
		"struck out at once": {
			func(_ int, job *loop.Job) { job.History[0].Verdict.Approved = false },
			&plan, 11000 - 10*7*(1/plan.Chance-1), 1000 - 7*(1/plan.Chance-1),
		},
		"held for a person": {func(_ int, job *loop.Job) { job.Rules.Approval = true }, &plan, 11000, 1000},
		"pings":             {func(_ int, job *loop.Job) { job.OtherCalls = []loop.Call{{Ping: true, Cost: loop.Dollars(1)}} }, nil, 11010, 1000},
		"a cache write": {func(n int, job *loop.Job) {
			if review := job.History[0].Review; n == 0 {
				review.Cost *= 5
			} else {
				review.Tokens.Cached = 2000
			}
		}, nil, 11040, 1000},
	} {
		trial := trialOf(c.change)
		trial.SpotCheck = c.plan
		got := trial.Forecast(Capacity{Slots: DefaultSlots})
		if math.Abs(*got.CostUSD-c.usd) > 0.01 || math.Abs(got.Seconds-c.seconds) > 0.01 {
			t.Errorf("%s: got %v dollars and %v s, want %v and %v", name, *got.CostUSD, got.Seconds, c.usd, c.seconds)
		}
	}
}

func TestARoughForecastKeepsMoneyApart(t *testing.T) {
	var rough Rough
	for range 100 {
		rough.Add(Job{Task: tasks.Spec{Task: strings.Repeat("word", 100), MaxTokens: 50, Review: new(true)}})
	}
	price := &provider.Price{Input: 1e6, Output: 2e6}
	target := func(stage tasks.Stage, _ string) provider.Target {
		return provider.Target{Price: price, Subscription: stage == tasks.StageReview}
	}
	if got := rough.Forecast(nil, Capacity{Slots: DefaultSlots}, target); *got.CostUSD != 20000 || got.SubscriptionUSD != 70000 {
		t.Errorf("got %v billed and %v on the subscription", *got.CostUSD, got.SubscriptionUSD)
	}
	price = nil
	if got := rough.Forecast(nil, Capacity{Slots: DefaultSlots}, target); got.CostUSD != nil {
		t.Errorf("with no price, it costs %v", *got.CostUSD)
	}
	if SpotCheckWarning(new(spotcheck.New(10, 0.05, ""))) == "" || SpotCheckWarning(new(spotcheck.New(1000, 0.05, ""))) != "" {
		t.Error("the warning is for small batches, and only for them")
	}
}

func TestAdviceFitsTheFigures(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Figures)
		want   []string
	}{
		"few rejected":        {func(*Figures) {}, []string{"--spot-check 5% ", "--reviewer"}},
		"a clear gain":        {func(f *Figures) { f.ReviewerAlone = 100 }, nil},
		"too small to sample": {func(f *Figures) { f.Jobs, f.Verdicts, f.Rejected = 10, 10, 0 }, []string{"--reviewer"}},
		"sampled already":     {func(f *Figures) { f.HasSpotCheck = true }, []string{"--reviewer"}},
		"many rejected":       {func(f *Figures) { f.Rejected = 500 }, []string{"--screener", "--model"}},
		"screened already":    {func(f *Figures) { f.Rejected, f.HasScreener = 500, true }, []string{"--model", "--check"}},
		"long reasoning":      {func(f *Figures) { f.Reviews.Tokens.Reasoning = 5e5 }, []string{"--spot-check", "--review-effort"}},
	} {
		f := Figures{
			Jobs: 1000, Spent: 11, ReviewerAlone: 8, Verdicts: 1000, Rejected: 5,
			Drafts:  Spending{Calls: 1000, USD: 1, Price: &provider.Price{Input: 0.1, Output: 0.5}},
			Reviews: Spending{Calls: 1000, USD: 10, Price: &provider.Price{Input: 2, Output: 10}},
		}
		c.change(&f)
		got := Advise(f)
		ok := len(got) == len(c.want)
		for i := 0; ok && i < len(got); i++ {
			ok = strings.Contains(got[i], c.want[i]) && strings.Contains(got[i], " of $11.00") && !strings.Contains(got[i], "%!")
		}
		if !ok {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestASharedPrefixIsPricedAtTheModelsOwnRate(t *testing.T) {
	var rough Rough
	rough.Add(Job{Task: tasks.Spec{Review: new(false)}, ContextBytes: 8000, SharesPrefix: true})
	for name, want := range map[string]float64{"gpt-6-luna": 200, "claude-sonnet-5-6": 100, "unlisted": 2000} {
		got := rough.Forecast(nil, Capacity{Slots: DefaultSlots}, func(tasks.Stage, string) provider.Target {
			return provider.Target{Name: name, Price: &provider.Price{Input: 1e6}}
		})
		if math.Abs(*got.CostUSD-want) > 0.01 {
			t.Errorf("%s: got %v, want %v", name, *got.CostUSD, want)
		}
	}
}
