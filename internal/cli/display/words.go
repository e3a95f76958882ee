package display

import (
	"fmt"
	"strings"
	"time"

	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

// Count writes a number with its noun.
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Counts lists how many jobs are in each state, the ended ones first.
func Counts(s *Screen, batch tasks.Batch) string {
	var parts []string
	for _, state := range present.States(batch) {
		parts = append(parts, s.Paint(styleOf(state), fmt.Sprint(batch.Counts[state], " ", present.StateOfJobs(batch, state))))
	}
	return strings.Join(parts, ", ")
}

func styleOf(state tasks.State) Style {
	switch {
	case state.Succeeded():
		return Green
	case state == tasks.Rejected || state == tasks.Failed:
		return Red
	case state.Ended() || state == tasks.Held:
		return Yellow
	}
	return Plain
}

func paid(usage tasks.Usage) string { return present.Cost(usage.CostUSD) }

// cost keeps what was billed apart from what a subscription covered.
func cost(usage tasks.Usage) string {
	covered := present.Dollars(usage.SubscriptionUSD) + " at list price on the subscription"
	switch {
	case usage.SubscriptionUSD == 0 && usage.CostUSD == nil:
		return "cost unknown"
	case usage.SubscriptionUSD == 0:
		return paid(usage)
	case usage.CostUSD == nil:
		return "cost unknown, plus " + covered
	case *usage.CostUSD == 0:
		return covered
	}
	return paid(usage) + ", plus " + covered
}

func tokens(t tasks.Tokens) string {
	in, out := shortNumber(t.Input)+" in", shortNumber(t.Output)+" out"
	in += present.CacheUse(t, shortNumber)
	if t.Reasoning > 0 {
		out += " (" + shortNumber(t.Reasoning) + " reasoning)"
	}
	return in + ", " + out
}

func shortNumber(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}

func duration(d time.Duration) string {
	switch {
	case d >= time.Hour:
		return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
	case d >= 10*time.Second:
		return d.Round(time.Second).String()
	}
	return fmt.Sprintf("%.1fs", max(d, 0).Seconds())
}

func clock(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// reason says what a batch waits for, and until when.
func reason(batch tasks.Batch) string {
	if batch.Until.IsZero() {
		return Clean(string(batch.Reason))
	}
	layout := time.TimeOnly
	if time.Until(batch.Until) > 12*time.Hour {
		layout = "Mon 2 Jan 15:04"
	}
	return fmt.Sprintf("until %s, %s", batch.Until.Local().Format(layout), Clean(string(batch.Reason)))
}
