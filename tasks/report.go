package tasks

// A Report says what a batch's results took.
type Report struct {
	// ApprovedAt counts the approved and completed jobs by attempt, the first attempt first.
	ApprovedAt []int `json:"approved_at_attempt"`
	// SavedByChecks counts the drafts that a failed check kept from the reviewer.
	SavedByChecks int `json:"reviews_saved_by_checks"`
	// SavedByRepeats counts the drafts that reused the verdict on an identical one.
	SavedByRepeats int `json:"reviews_saved_by_repeats"`
	// SavedByScreener counts the drafts that the screener sent back in place of the reviewer.
	SavedByScreener int `json:"reviews_saved_by_screener"`
	// Reused counts the jobs that took over a draft of an earlier batch.
	Reused    int        `json:"reused"`
	SpotCheck *SpotCheck `json:"spot_check,omitempty"`
	// Forecast is set after a trial.
	Forecast *Forecast `json:"forecast,omitempty"`
	// Models has an entry for each stage and model.
	Models []ModelUsage `json:"models"`
	// CostPerApprovedUSD is the batch's CostUSD for each approved or completed job.
	CostPerApprovedUSD *float64 `json:"cost_per_approved_usd"`
	// ReviewerAloneUSD estimates what the reviewer's model would have cost for writing the final
	// drafts itself, at list price, in one attempt and with the batch's own cache hits.
	// Compare it with CostUSD + SubscriptionUSD.
	ReviewerAloneUSD *float64 `json:"reviewer_alone_estimate_usd"`
	// Advice names, after a loss or a thin gain, the one or two settings that would have saved the most.
	Advice []string `json:"advice,omitempty"`
}

// ModelUsage is what one model consumed in one stage.
type ModelUsage struct {
	Stage Stage  `json:"stage"`
	Model string `json:"model"`
	Calls int    `json:"calls"`
	Usage
}

// A SpotCheck says what a batch's spot check promised and found.
type SpotCheck struct {
	// Rate is the share that was asked for, and Bound that share as a number of jobs. With 95% confidence,
	// no more than Bound of the unreviewed results would have been rejected.
	Rate  float64 `json:"rate"`
	Bound int     `json:"bound"`
	// SampleChance is each draft's chance of being a sample.
	SampleChance float64 `json:"sample_chance"`

	Sampled int `json:"sampled"`
	// Rejected counts the samples that the reviewer rejected. Strikes also counts those that got no verdict.
	Rejected   int `json:"rejected"`
	Strikes    int `json:"strikes"`
	Unreviewed int `json:"unreviewed"`
	// StruckOut is set once Strikes has reached StrikeLimit. From then on, every draft is reviewed.
	StrikeLimit int  `json:"strike_limit"`
	StruckOut   bool `json:"struck_out"`
}

// A Forecast estimates a whole batch.
type Forecast struct {
	// CostUSD is nil if a model has no known price.
	CostUSD         *float64 `json:"cost_usd"`
	SubscriptionUSD float64  `json:"subscription_usd"`
	Seconds         float64  `json:"seconds"`
}
