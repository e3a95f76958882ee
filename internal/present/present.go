// Package present holds what the command line and the server show in the same way: the order of
// states, the words for roles, spot checks and forecasts, amounts of money, and the parts of a job's id.
package present

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/redraft/redraft/tasks"
)

// States lists the states that some job of the batch is in: the ended ones, and then the open ones
// with the furthest along first.
func States(batch tasks.Batch) []tasks.State {
	var ended, open []tasks.State
	for _, state := range tasks.States() {
		switch {
		case batch.Counts[state] == 0:
		case state.Ended():
			ended = append(ended, state)
		default:
			open = slices.Insert(open, 0, state)
		}
	}
	return append(ended, open...)
}

// Roles names the role for each stage that a process serves, as in "worker with 16 slots". It is
// empty if the process has no such slots. count writes a number with its noun.
func Roles(process tasks.Process, count func(n int, noun string) string) string {
	var roles []string
	if slots := process.Slots[tasks.StageGenerate]; slots > 0 {
		roles = append(roles, "worker with "+count(slots, "slot"))
	} else if slots := process.Slots[tasks.StageScreen]; slots > 0 { // Every worker screens, which goes without saying.
		roles = append(roles, "screener with "+count(slots, "slot"))
	}
	if slots := process.Slots[tasks.StageReview]; slots > 0 {
		roles = append(roles, "reviewer with "+count(slots, "slot"))
	}
	return strings.Join(roles, ", ")
}

// BatchState is a batch's state in one word, which is "cancelled" if it or all of its jobs were.
func BatchState(batch tasks.Batch) string {
	if batch.Cancelled || batch.Total > 0 && batch.Counts[tasks.Cancelled] == batch.Total {
		return string(tasks.Cancelled)
	}
	return string(batch.State)
}

// StateAndStage is a job's state, with its stage if it has one: "running (review)".
func StateAndStage(state tasks.State, stage tasks.Stage) string {
	if stage == "" {
		return string(state)
	}
	return fmt.Sprintf("%s (%s)", state, stage)
}

// Dollars writes an amount with enough decimals to show what one cheap call costs.
func Dollars(usd float64) string {
	switch {
	case usd == 0 || usd >= 0.1:
		return "$" + humanize.FormatFloat("#,###.##", usd)
	case usd >= 0.001:
		return fmt.Sprintf("$%.4f", usd)
	case usd >= 0.000001:
		return strings.TrimRight(fmt.Sprintf("$%.6f", usd), "0")
	}
	return "< $0.000001"
}

// Cost writes what was billed. Nil means that a model's price is unknown, and is never shown as zero.
func Cost(usd *float64) string {
	if usd == nil {
		return "unknown"
	}
	return Dollars(*usd)
}

// Priority is a batch's priority if that is worth showing, and otherwise empty.
func Priority(batch tasks.Batch) string {
	if batch.Priority == tasks.PriorityNormal {
		return ""
	}
	return string(batch.Priority)
}

// CacheUse says how much of the input a cache took part in, as in " (900 cached, 40 written to cache)". It is
// empty if none did.
func CacheUse(t tasks.Tokens, number func(int64) string) string {
	var parts []string
	if t.Cached > 0 {
		parts = append(parts, number(t.Cached)+" cached")
	}
	if t.CacheWrite > 0 {
		parts = append(parts, number(t.CacheWrite)+" written to cache")
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
