package view

import (
	"slices"

	"github.com/redraft/redraft/internal/forecast"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// spending sums a stage's calls, without pings. models must have the busiest first.
func (r Reader) spending(stage tasks.Stage, models []tasks.ModelUsage, uses map[loop.Meter]ledger.Use) (sum forecast.Spending) {
	busiest := true
	for _, m := range models {
		if m.Stage != stage {
			continue
		}
		if price, known := r.PriceOf(m.Model); known && busiest {
			sum.Model, sum.Price = m.Model, &price
		}
		busiest = false
		use := uses[loop.MeterOf(stage, m.Model)]
		sum.Calls += int(use.Calls - use.Pings)
		sum.USD += (use.Cost - use.PingCost + use.ListPrice).USD()
		sum.Tokens.Input += use.Tokens.Input
		sum.Tokens.Output += use.Tokens.Output
		sum.Tokens.Cached += use.Tokens.Cached
		sum.Tokens.Reasoning += use.Tokens.Reasoning
	}
	return sum
}

// reviewerAlone prices the final drafts at the rates of the busiest reviewer or, before any review, of the one
// that the tasks name. Each prompt has as much cached as the batch's own calls had.
func (r Reader) reviewerAlone(t *ledger.Txn, succeeded int, drafts, reviews forecast.Spending) *float64 {
	model, price := reviews.Model, reviews.Price
	if named := t.Batch.Demand.Reviewers; reviews.Calls == 0 && len(named) > 0 {
		if listed, known := r.PriceOf(named[0]); known {
			model, price = named[0], &listed
		}
	}
	if price == nil {
		return nil
	}
	tokens := t.Counters.FinalTokens()
	for _, calls := range []forecast.Spending{drafts, reviews} {
		cached := calls.Tokens.Cached / int64(max(calls.Calls, 1)) * int64(succeeded)
		tokens.Cached = max(tokens.Cached, min(cached, tokens.Input))
	}
	return new(loop.Dollars(forecast.ListCost(model, *price, tokens)).USD())
}

// advice is nil until the batch or its trial has ended. A trial is reviewed in full, so a batch with a spot check gets
// none from its trial.
func advice(t *ledger.Txn, batch tasks.Batch, alone *float64, drafts, reviews forecast.Spending) []string {
	whole := t.Counters.Finished(&t.Batch) || t.TrialEnded() && t.Batch.SpotCheck == nil
	if !whole || t.Batch.Cancelled || alone == nil || batch.CostUSD == nil {
		return nil
	}
	verdicts, rejected := countVerdicts(t.Counters, drafts.Calls, reviews.Calls)
	demand := t.Batch.Demand
	return forecast.Advise(forecast.Figures{
		Jobs: batch.Total, Spent: *batch.CostUSD + batch.SubscriptionUSD, ReviewerAlone: *alone, Drafts: drafts, Reviews: reviews,
		Verdicts: verdicts, Rejected: rejected,
		HasSpotCheck: t.Batch.SpotCheck != nil, HasScreener: len(demand.Screeners) > 0,
		HasCheck:        slices.Contains(demand.Lanes, ledger.LaneOf(tasks.StageCheck, "")),
		HasReviewEffort: slices.Contains(t.Batch.Features, "review_effort"),
	})
}
