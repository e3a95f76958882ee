package ledger

import (
	"iter"
	"strconv"
	"strings"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// Counters are the sum of the [Tally] of every job of a batch. They make the status of a batch as
// quick to read for a million jobs as for one.
type Counters map[string]int64

// The names of the counters. Those that end in a slash begin a family.
const (
	inState     = "state/"
	queuedOn    = "queued/" // By route, leaving out the parked.
	parkedFor   = "parked/"
	withCoin    = "coin/"
	succeededAt = "succeeded-at/"
	used        = "used/" // STAGE/MEASURE/MODEL

	// These are by meter. They leave out the first release's calls, and stay too high if a released
	// process rewrites the job, so only paidInFlight and lostCalls say how many calls there are.
	inFlightOn  = "in-flight/"
	lostOn      = "lost/"
	lostGuesses = "lost-guesses/"

	paidLeases     = "paid-leases"
	paidInFlight   = "paid-in-flight"
	lostCalls      = "lost-calls"
	savedByChecks  = "saved-by-checks"
	savedByRepeats = "saved-by-repeats"
	// replacedJobs counts the damaged records that were replaced since the counters were last rebuilt.
	replacedJobs    = "replaced-jobs"
	savedByScreener = "saved-by-screener"
	awaitingCoin    = "awaiting-coin"
	reusedJobs      = "reused"
	finalInput      = "final-input"
	finalOutput     = "final-output"
)

// Tally returns one job's share of its batch's counters.
func Tally(job *loop.Job) Counters {
	c := make(Counters, 8+8*len(job.History))
	c.add(inState+string(job.State), 1)
	c.add(paidLeases, int64(job.PaidLeases))
	c.add(lostCalls, int64(len(job.Lost)))
	switch {
	case job.Parked != "":
		c.add(parkedFor+string(job.Parked), 1)
	case job.State == tasks.Queued:
		c.add(queuedOn+string(RouteOf(job)), 1)
	case job.Lease != nil && job.Lease.Paid:
		c.add(paidInFlight, 1)
		if job.Lease.Meter != "" {
			c.add(inFlightOn+string(job.Lease.Meter), 1)
		}
	case job.State.Succeeded():
		drafts := job.Drafts()
		c.add(succeededAt+strconv.Itoa(max(len(drafts), 1)), 1)
		if len(drafts) == 0 || job.ReusedFrom() != "" && len(job.Calls()) == 0 {
			break // A result that needed no call is left out of the comparison with the reviewer alone.
		}
		final := drafts[len(drafts)-1].Call.Tokens
		c.add(finalInput, drafts[0].Call.Tokens.Input)
		c.add(finalOutput, final.Output-final.Reasoning)
	}
	for _, call := range job.LostCalls {
		c.add(lostOn+string(call.Meter), 1)
		c.add(lostGuesses+string(call.Meter), int64(call.Guess))
	}
	if job.ReusedFrom() != "" {
		c.add(reusedJobs, 1)
	}
	if job.Coin != "" {
		c.add(withCoin+string(job.Coin), 1)
	} else if job.AwaitsCoin() {
		c.add(awaitingCoin, 1)
	}
	for i, attempt := range job.History {
		switch {
		case attempt.IsEdit():
		case job.Rules.Review && attempt.Check != nil && !attempt.Check.Passed:
			c.add(savedByChecks, 1)
		case attempt.RepeatOf != 0 && attempt.Verdict != nil && attempt.Review == nil:
			c.add(savedByRepeats, 1)
		case attempt.Screen.Rejects() && attempt.Verdict == nil && i < len(job.History)-1:
			c.add(savedByScreener, 1)
		}
	}
	for _, call := range job.Calls() {
		use := UseOf(call)
		for _, measure := range use.measures() {
			if *measure.value != 0 {
				c.add(used+string(call.Stage)+"/"+measure.name+"/"+call.Model, *measure.value)
			}
		}
	}
	return c
}

func (c Counters) add(name string, n int64) {
	if n != 0 {
		c[name] += n
	}
}

// family yields the counters whose names begin with prefix, without it.
func (c Counters) family(prefix string) iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		for name, n := range c {
			if rest, ok := strings.CutPrefix(name, prefix); ok && !yield(rest, n) {
				return
			}
		}
	}
}

// In counts the jobs whose records are in any of the states.
func (c Counters) In(states ...tasks.State) int {
	var count int64
	for _, state := range states {
		count += c[inState+string(state)]
	}
	return int(count)
}

// Active counts the jobs that take up the batch's window.
func (c Counters) Active() int { return c.In(tasks.Queued, tasks.Running) }

// Unrecorded counts the batch's jobs that have no record yet.
func (c Counters) Unrecorded(batch *Batch) int { return batch.Total() - c.In(tasks.States()...) }

// Finished reports whether every job of the batch has ended.
func (c Counters) Finished(batch *Batch) bool {
	return c.Active()+c.In(tasks.Waiting, tasks.Held) == 0 && (batch.Cancelled || c.Unrecorded(batch) == 0)
}

// Queued counts the queued jobs that are not parked, by route.
func (c Counters) Queued() map[Route]int {
	queued := map[Route]int{}
	for route, n := range c.family(queuedOn) {
		queued[Route(route)] = int(n)
	}
	return queued
}

// Parked counts the queued jobs that are parked for a reason.
func (c Counters) Parked(why tasks.ReasonCode) int { return int(c[parkedFor+string(why)]) }

// SucceededAt counts the approved and completed jobs by attempt, the first attempt first.
func (c Counters) SucceededAt() []int {
	counts := []int{}
	for name, n := range c.family(succeededAt) {
		attempt, _ := strconv.Atoi(name)
		for len(counts) < attempt {
			counts = append(counts, 0)
		}
		counts[attempt-1] = max(int(n), 0) // The first release counts an edit as an attempt.
	}
	return counts
}

// ReviewsSaved counts the drafts that needed no review of their own.
func (c Counters) ReviewsSaved() (byChecks, byRepeats, byScreener int) {
	return int(c[savedByChecks]), int(c[savedByRepeats]), int(c[savedByScreener])
}

// Reused counts the jobs that took over a draft of an earlier batch.
func (c Counters) Reused() int { return int(c[reusedJobs]) }

// WithCoin counts the jobs to which the spot check has given a coin.
func (c Counters) WithCoin(coin loop.Coin) int { return int(c[withCoin+string(coin)]) }

// FinalTokens sums, over the jobs that succeeded, the first prompt and the final reply.
func (c Counters) FinalTokens() tasks.Tokens {
	return tasks.Tokens{Input: c[finalInput], Output: c[finalOutput]}
}
