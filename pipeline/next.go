package pipeline

import (
	"slices"

	"github.com/redraft/redraft/tasks"
)

// A Skip says that Step cannot run because of Cause: a critical step that did not succeed, or a
// step that left no output for it. Cause may itself be skipped by the same call to [Graph.Next].
type Skip struct {
	Step, Cause int
}

const noCause = -1

// Next says which of the waiting steps start now and which are skipped, both in order. states
// holds the state of every step, and is not changed.
//
// A step starts once all that it waits for, directly or not, has ended, so cancelling a step in
// the middle does not let a later one overtake an earlier one. It is skipped as soon as one of
// those is critical and has ended without success, or one of its inputs has failed, been skipped
// or been cancelled. A rejected step that is not critical still passes its output on.
//
// Skips cascade within the call: after applying its result, Next has nothing more to say.
func (g *Graph) Next(states []tasks.State) (start []int, skip []Skip) {
	states = slices.Clone(states)
	settled := make([]bool, len(g.steps)) // It has ended, and so has all that it waits for.
	doom := make([]int, len(g.steps))     // The critical step that dooms all that waits for it.
	for i, step := range g.steps {
		ready := true
		doom[i] = noCause
		for _, earlier := range step.after {
			ready = ready && settled[earlier]
			if doom[i] == noCause {
				doom[i] = doom[earlier]
			}
		}

		if states[i] == tasks.Waiting {
			cause := doom[i]
			if cause == noCause {
				cause = step.missingInput(states)
			}
			if cause != noCause {
				skip = append(skip, Skip{Step: i, Cause: cause})
				states[i] = tasks.Skipped
			} else if ready {
				start = append(start, i)
			}
		}

		settled[i] = ready && states[i].Ended()
		if doom[i] == noCause && step.critical && states[i].Ended() && !states[i].Succeeded() {
			doom[i] = i
		}
	}
	return start, skip
}

// missingInput returns the first input that ended with no output to pass on.
func (n node) missingInput(states []tasks.State) int {
	if !n.receives {
		return noCause
	}
	for _, input := range n.after {
		if state := states[input]; state.Ended() && !state.Succeeded() && state != tasks.Rejected {
			return input
		}
	}
	return noCause
}

// Rerun returns, in order, the retried steps and all that received their output, directly or not.
func (g *Graph) Rerun(retried []int) []int {
	stale := make([]bool, len(g.steps))
	for _, step := range retried {
		stale[step] = true
	}
	var rerun []int
	for i, step := range g.steps {
		if step.receives && slices.ContainsFunc(step.after, func(input int) bool { return stale[input] }) {
			stale[i] = true
		}
		if stale[i] {
			rerun = append(rerun, i)
		}
	}
	return rerun
}
