package forecast

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/internal/spotcheck"
	"github.com/redraft/redraft/tasks"
)

const (
	// thinGain is the cost from which a batch gets advice, as a share of what the reviewer's model alone would cost.
	thinGain = 0.7
	// minSaving is the share of a batch's cost that a setting must save to be named.
	minSaving = 0.1
	// minReviews is the fewest verdicts that give a meaningful rejection rate.
	minReviews = 5
	// manyRejected is the share of rejected drafts from which it pays to have fewer of them reviewed.
	manyRejected = 0.2
	advisedRate  = 0.05
)

// Figures are what a batch has spent and found. Amounts are in dollars, and include what a subscription covered.
type Figures struct {
	// Jobs counts the whole batch.
	Jobs                 int
	Spent, ReviewerAlone float64
	Drafts, Reviews      Spending
	// Verdicts counts the reviews that gave a verdict, and Rejected those that gave no approval.
	Verdicts, Rejected int
	// These say which settings the batch has.
	HasSpotCheck, HasScreener, HasCheck, HasReviewEffort bool
}

// Spending is what the calls of one stage took.
type Spending struct {
	Calls  int
	USD    float64
	Tokens tasks.Tokens
	// Model is the stage's busiest. Price is its price, or nil.
	Model string
	Price *provider.Price
}

// A tip is one piece of advice. Its sentence is a format, with %s for the saving.
type tip struct {
	saving   float64
	sentence string
}

// Advise names, after a loss or a thin gain, up to two settings that would have saved the most.
func Advise(f Figures) (advice []string) {
	if f.Spent == 0 || f.Spent < thinGain*f.ReviewerAlone || f.Verdicts < minReviews {
		return nil
	}
	tips := f.tips()
	slices.SortStableFunc(tips, func(a, b tip) int { return cmp.Compare(b.saving, a.saving) })
	// A cheaper reviewer comes last whatever it saves, since it changes what an approval is worth.
	if worker, reviewer := f.Drafts.Price, f.Reviews.Price; worker != nil && reviewer != nil && reviewer.Output > 2*worker.Output {
		tips = append(tips, tip{f.Reviews.USD / 2, "A reviewer at half the price (--reviewer) would have saved about %s, but may judge less well."})
	}
	for _, t := range tips {
		if t.saving >= minSaving*f.Spent && len(advice) < 2 {
			advice = append(advice, fmt.Sprintf(t.sentence, present.Dollars(t.saving)+" of "+present.Dollars(f.Spent)))
		}
	}
	return advice
}

func (f Figures) tips() (tips []tip) {
	rejected := float64(f.Rejected) / float64(f.Verdicts)
	if !f.HasSpotCheck && rejected <= advisedRate {
		reviewed := reviewedShare(new(spotcheck.New(f.Jobs, advisedRate, "")), f.Jobs, rejected)
		tips = append(tips, tip{(1 - reviewed) * f.Reviews.USD, fmt.Sprintf(
			"The reviewer rejected %d of %d drafts: --spot-check 5%%%% would review about %.0f%%%% of the jobs, and have saved about %%s.",
			f.Rejected, f.Verdicts, 100*reviewed)})
	}
	if price := f.Reviews.Price; price != nil && !f.HasReviewEffort {
		tips = append(tips, tip{ListCost(f.Reviews.Model, *price, tasks.Tokens{Output: f.Reviews.Tokens.Reasoning}) / 2,
			"--review-effort low would have saved about %s, if it halved the reviewer's reasoning."})
	}
	if rejected < manyRejected {
		return tips
	}
	found := fmt.Sprintf("The reviewer rejected %d of %d drafts: ", f.Rejected, f.Verdicts)
	half := rejected * f.Reviews.USD / 2
	if price := f.Drafts.Price; price != nil && !f.HasScreener {
		tips = append(tips, tip{half - ListCost(f.Drafts.Model, *price, f.Reviews.Tokens),
			found + "a --screener at the worker's price would have saved about %s, if it caught half of those."})
	}
	if !f.HasCheck {
		tips = append(tips, tip{half / 2, "A --check would have saved about %s, if a command can find a quarter of the faults that the reviewer found."})
	}
	drafts := 2 * f.Drafts.USD * (1 - rejected/2)
	return append(tips, tip{half + f.Drafts.USD - drafts,
		"A better worker (--model) at twice the price would have saved about %s, if it halved the rejections."})
}

// SpotCheckWarning says so if a spot check would save next to nothing. Otherwise it is empty.
func SpotCheckWarning(plan *spotcheck.Plan) string {
	const mostChance = 0.75
	if plan == nil || plan.Chance < mostChance {
		return ""
	}
	return fmt.Sprintf("this batch is too small for its spot check to save much: %.0f%% of the drafts are sampled, "+
		"and one rejection has all the others reviewed", 100*plan.Chance)
}
