package view

import (
	"cmp"
	"slices"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spotcheck"
	"github.com/redraft/redraft/tasks"
)

func (r Reader) report(t *ledger.Txn, uses map[loop.Meter]ledger.Use, batch tasks.Batch) tasks.Report {
	counters := t.Counters
	report := tasks.Report{ApprovedAt: counters.SucceededAt(), Models: []tasks.ModelUsage{}, SpotCheck: spotCheck(t)}
	report.SavedByChecks, report.SavedByRepeats, report.SavedByScreener = counters.ReviewsSaved()
	report.Reused = counters.Reused()
	for meter, use := range uses {
		stage, model := meter.Split()
		report.Models = append(report.Models, tasks.ModelUsage{Stage: stage, Model: model, Calls: int(use.Calls), Usage: use.Usage()})
	}
	slices.SortFunc(report.Models, func(a, b tasks.ModelUsage) int {
		byStage := cmp.Compare(slices.Index(tasks.Stages(), a.Stage), slices.Index(tasks.Stages(), b.Stage))
		return cmp.Or(byStage, cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Model, b.Model))
	})
	if batch.Succeeded() == 0 {
		return report
	}
	if batch.CostUSD != nil {
		report.CostPerApprovedUSD = new(*batch.CostUSD / float64(batch.Succeeded()))
	}
	drafts, reviews := r.spending(tasks.StageGenerate, report.Models, uses), r.spending(tasks.StageReview, report.Models, uses)
	report.ReviewerAloneUSD = r.reviewerAlone(t, batch.Succeeded(), drafts, reviews)
	report.Advice = advice(t, batch, report.ReviewerAloneUSD, drafts, reviews)
	return report
}

func spotCheck(t *ledger.Txn) *tasks.SpotCheck {
	plan := t.Batch.SpotCheck
	if plan == nil {
		return nil
	}
	jobsWith := t.Counters.WithCoin
	score := spotcheck.ScoreOf(jobsWith)
	return &tasks.SpotCheck{
		Rate: plan.Rate, Bound: plan.Bound, SampleChance: plan.Chance, StrikeLimit: plan.StrikeLimit,
		Sampled: score.Open + score.Strikes + jobsWith(loop.CoinPassed), Rejected: jobsWith(loop.CoinRejected), Strikes: score.Strikes,
		Unreviewed: jobsWith(loop.CoinSkipped), StruckOut: plan.StruckOut(score),
	}
}
