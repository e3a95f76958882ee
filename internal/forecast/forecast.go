// Package forecast estimates what a batch will take, and which settings would make it cheaper. It does no I/O.
package forecast

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/spotcheck"
	"github.com/redraft/redraft/tasks"
)

// Capacity says how much of a batch can run at once.
type Capacity struct {
	// Slots returns the calls at once for a model in a stage, and at least 1.
	Slots func(stage tasks.Stage, model string) int
	// MaxWorkers is the batch's own limit, or zero.
	MaxWorkers int
}

// A load is what some calls take. Its seconds are their durations, added up.
type load struct {
	billed, subscription, seconds float64
	unpriced                      bool
}

// A workload sums loads by meter.
type workload map[loop.Meter]load

func (w workload) add(meter loop.Meter, l load, times float64) {
	sum := w[meter]
	w[meter] = load{
		billed: sum.billed + times*l.billed, subscription: sum.subscription + times*l.subscription,
		seconds: sum.seconds + times*l.seconds, unpriced: sum.unpriced || l.unpriced,
	}
}

// forecast takes the time of the busiest queue, since the stages overlap. No batch is quicker than its longest job.
func (w workload) forecast(capacity Capacity, longestJob float64) tasks.Forecast {
	var sum load
	queues := map[loop.Meter]float64{}
	for _, meter := range slices.Sorted(maps.Keys(w)) { // A fixed order gives the same sums at every reading.
		l := w[meter]
		sum = load{sum.billed + l.billed, sum.subscription + l.subscription, sum.seconds + l.seconds, sum.unpriced || l.unpriced}
		stage, model := meter.Split()
		owner, _ := provider.Split(model)
		queues[loop.MeterOf(stage, owner)] += l.seconds / float64(capacity.Slots(stage, model))
	}
	f := tasks.Forecast{SubscriptionUSD: loop.Dollars(sum.subscription).USD(), Seconds: longestJob}
	for _, seconds := range queues {
		f.Seconds = max(f.Seconds, seconds)
	}
	if capacity.MaxWorkers > 0 {
		f.Seconds = max(f.Seconds, sum.seconds/float64(capacity.MaxWorkers))
	}
	if !sum.unpriced {
		f.CostUSD = new(loop.Dollars(sum.billed).USD())
	}
	return f
}

// DefaultSlots is how many calls one process makes at once for a model in a stage, unless the user sets a number.
func DefaultSlots(stage tasks.Stage, model string) int {
	if stage == tasks.StageCheck {
		return 4 // A process has one for each of its cores, which are not known here.
	}
	owner, _ := provider.Split(model)
	return provider.DefaultSlots(stage, owner)
}

// reviewedShare is the expected share of jobs that a spot check has reviewed, if the reviewer rejects the
// given share of drafts: the samples, and everything after a strike-out. With no plan it is 1.
func reviewedShare(plan *spotcheck.Plan, jobs int, rejected float64) float64 {
	if plan == nil || jobs == 0 {
		return 1
	}
	strike := plan.Chance * rejected
	if strike == 0 {
		return plan.Chance
	}
	// The expected number of strikes is the sum of P[Binomial(jobs, strike) >= k], and each takes 1/strike tosses.
	strikes := 0.0
	for k := 1; k <= min(plan.StrikeLimit, jobs); k++ {
		strikes += mathext.RegIncBeta(float64(k), float64(jobs-k+1), strike)
	}
	return 1 - (1-plan.Chance)*strikes/strike/float64(jobs)
}

// ListCost prices the tokens of many calls at the rates of a short prompt, and cached input at the model's own rate.
func ListCost(model string, price provider.Price, tokens tasks.Tokens) float64 {
	input := float64(tokens.Input) - provider.CacheDiscount(model)*float64(tokens.Cached)
	return input*price.Of(tasks.Tokens{Input: 1}) + float64(tokens.Output)*price.Of(tasks.Tokens{Output: 1})
}
