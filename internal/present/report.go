package present

import (
	"fmt"
	"time"

	"github.com/redraft/redraft/tasks"
)

// Unreviewed counts the batch's results that its spot check left out.
func Unreviewed(batch tasks.Batch) int {
	if batch.Report.SpotCheck == nil {
		return 0
	}
	return batch.Report.SpotCheck.Unreviewed
}

// JobState is a job's state in one word, which is "unreviewed" for a result that a spot check left out.
func JobState(job tasks.Job) string {
	if job.Unreviewed {
		return "unreviewed"
	}
	return string(job.State)
}

// StateOfJobs is the words that follow the number of a batch's jobs in a state. For the completed
// ones, it tells those that a spot check left out from those that asked for no review.
func StateOfJobs(batch tasks.Batch, state tasks.State) string {
	switch unreviewed := Unreviewed(batch); {
	case state != tasks.Completed || unreviewed == 0:
		return string(state)
	case unreviewed == batch.Counts[state]:
		return "completed unreviewed"
	default:
		return fmt.Sprintf("completed (%d unreviewed)", unreviewed)
	}
}

// LeftOut says what it means that a job is unreviewed.
const LeftOut = "The spot check left this result out, so the reviewer has not seen it."

// HaveReviewed gives the command that reviews what a spot check left out of a batch, or one such job.
func HaveReviewed(id string) string { return "redraft retry " + id + " --unreviewed" }

// SpotCheck says in sentences what a batch's spot check promised, sampled and found. It is empty for a
// batch that has none.
func SpotCheck(batch tasks.Batch) []string {
	check := batch.Report.SpotCheck
	if check == nil {
		return nil
	}
	found := fmt.Sprintf("Sampled %d, of which the reviewer rejected %d", check.Sampled, check.Rejected)
	if check.Sampled == 0 {
		found = "Nothing has been sampled"
	}
	if unjudged := check.Strikes - check.Rejected; unjudged > 0 {
		found += fmt.Sprintf(" and gave no verdict on %d", unjudged)
	}
	said := []string{
		fmt.Sprintf("Promised, with 95%% confidence: the reviewer would reject at most %d of the results left unreviewed (%.4g%% of the jobs).",
			check.Bound, 100*check.Rate),
		fmt.Sprintf("%s; %d went out unreviewed.", found, check.Unreviewed),
	}
	if check.StruckOut {
		said = append(said, fmt.Sprintf("It struck out: failed samples reached the limit of %d, so every later draft is reviewed.", check.StrikeLimit))
	}
	if check.SampleChance > 0.5 {
		saving := "much"
		if check.Bound == 0 && check.Unreviewed == 0 {
			saving = "anything"
		}
		said = append(said, fmt.Sprintf("The batch is too small to save %s: this promise takes a sample of %.0f%%.", saving, 100*check.SampleChance))
	}
	return said
}

// Forecast says what a trial expects of its whole batch. It is empty unless the batch is paused after one.
func Forecast(batch tasks.Batch, duration func(time.Duration) string) string {
	forecast := batch.Report.Forecast
	if forecast == nil || batch.ReasonCode != tasks.ReasonTrial {
		return ""
	}
	cost := "an unknown amount"
	if forecast.CostUSD != nil {
		cost = "about " + Dollars(*forecast.CostUSD)
	}
	if forecast.SubscriptionUSD > 0 {
		cost += ", plus " + Dollars(forecast.SubscriptionUSD) + " at list price on the subscription,"
	}
	return fmt.Sprintf("The whole batch should cost %s and take about %s.", cost, duration(time.Duration(forecast.Seconds*float64(time.Second))))
}
