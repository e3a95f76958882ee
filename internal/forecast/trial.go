package forecast

import (
	"slices"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spotcheck"
	"github.com/redraft/redraft/tasks"
)

// A Trial is the first units of a batch, after they have ended.
type Trial struct {
	// Sample has the jobs of all the trial's units, or of some, each in the order of the steps.
	Sample [][]*loop.Job
	// Units counts the trial's units, and Rest the batch's others.
	Units, Rest int
	SpotCheck   *spotcheck.Plan
	// Critical reports whether a step, counted from 0, is reviewed in spite of a spot check.
	Critical func(step int) bool
}

// A trialCall is a call of a trial, with what decides how often the other jobs will make it.
type trialCall struct {
	loop.Call
	step int
	// ifSampled marks a call that a job makes only if the spot check has it reviewed.
	ifSampled bool
}

// Forecast estimates the whole batch: the trial as it was, and the rest in proportion.
func (t Trial) Forecast(capacity Capacity) tasks.Forecast {
	work, sampled := workload{}, float64(len(t.Sample))
	inTrial, inRest := float64(t.Units)/sampled, float64(t.Rest)/sampled
	var calls []trialCall
	var tossed, rejected, longest float64
	for _, unit := range t.Sample {
		for step, job := range unit {
			coinAt := t.coinAt(step, job)
			if coinAt != nil {
				if tossed++; !coinAt.Verdict.Approved {
					rejected++
				}
			}
			seconds := 0.0
			for _, call := range job.Calls() {
				calls = append(calls, trialCall{call, step, coinAt != nil && !call.Started.Before(coinAt.Review.Started)})
				seconds += loadOf(call).seconds
			}
			longest = max(longest, seconds)
			for _, attempt := range job.History {
				if attempt.Check != nil && seconds > 0 { // A reused result makes no call and runs no check.
					work.add(loop.MeterOf(tasks.StageCheck, ""), load{seconds: attempt.Check.Seconds}, inTrial+inRest)
				}
			}
		}
	}
	reviewed := reviewedShare(t.SpotCheck, int(tossed*inRest), rejected/max(tossed, 1))
	for _, alike := range groupAlike(calls) {
		for i, call := range alike {
			meter := loop.MeterOf(call.Stage, call.Model)
			if call.Ping {
				work.add(meter, loadOf(call.Call), 1)
				continue
			}
			work.add(meter, loadOf(call.Call), inTrial)
			times := inRest
			if call.ifSampled {
				times *= reviewed
			}
			// The call that wrote the cache is not made again: one that read it stands in.
			if reader := slices.IndexFunc(alike, func(c trialCall) bool { return c.Tokens.Cached > 0 }); i == 0 && reader > 0 {
				call = alike[reader]
			}
			work.add(meter, loadOf(call.Call), times)
		}
	}
	return work.forecast(capacity, longest)
}

// coinAt returns the attempt at which a job outside the trial would have met the coin, or nil.
func (t Trial) coinAt(step int, job *loop.Job) *loop.Attempt {
	first := slices.IndexFunc(job.History, func(a loop.Attempt) bool { return a.Review != nil && a.Verdict != nil })
	if t.SpotCheck == nil || first < 0 || job.Rules.Approval || t.Critical(step) {
		return nil
	}
	if screen := job.History[first].Screen; screen != nil && (screen.Verdict == nil || screen.Rejects()) {
		return nil
	}
	return &job.History[first]
}

// groupAlike groups the calls that could share a cached prompt, the earliest first. It sorts its argument.
func groupAlike(calls []trialCall) (groups [][]trialCall) {
	type kind struct {
		step  int
		meter loop.Meter
		ping  bool
	}
	slices.SortStableFunc(calls, func(a, b trialCall) int { return a.Started.Compare(b.Started) })
	places := map[kind]int{}
	for _, call := range calls {
		k := kind{call.step, loop.MeterOf(call.Stage, call.Model), call.Ping}
		if _, seen := places[k]; !seen {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], call)
	}
	return groups
}

func loadOf(call loop.Call) load {
	l := load{seconds: max(call.Finished.Sub(call.Started).Seconds(), 0)}
	if call.Subscription {
		l.subscription = call.Cost.USD()
	} else {
		l.billed, l.unpriced = call.Cost.USD(), call.Unpriced
	}
	return l
}
