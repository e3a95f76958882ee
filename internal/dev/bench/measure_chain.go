package main

import (
	"context"
	"time"

	"github.com/redraft/redraft/tasks"
)

// chain runs steps that each wait for the one before. Between two workers, either may take the next
// step. Between a worker and a reviewer, every hand-over must cross to the other process.
func chain(ctx context.Context, b *bench, on backend) ([]row, error) {
	const calls, callTime = 12, 500 * time.Millisecond
	var rows []row
	for _, c := range []struct {
		measure string
		roles   []string
		steps   []tasks.Spec
	}{
		{"A chain of 0.5 s steps on two workers", []string{"worker", "worker"}, specs(calls, unreviewed)},
		{"A chain of 0.5 s calls between a worker and a reviewer", []string{"worker", "reviewer"}, specs(calls/2, reviewed)},
	} {
		seen, err := b.try(ctx, on, trial{
			script: script{draftTime: callTime, reviewTime: callTime}, slots: defaultSlots, roles: c.roles,
			batch: tasks.Submission{Steps: c.steps}, calls: calls,
		})
		if err != nil {
			return nil, err
		}
		period := seen.lastStart.Sub(seen.firstStart) / (calls - 1)
		share := callTime.Seconds() / period.Seconds()
		rows = append(rows, newRow(c.measure, "%.3f of the ideal (a mean gap of %.1f ms in %d hand-overs)",
			share, milliseconds(period-callTime), calls-1).against("0.9 or more", share >= 0.9))
	}
	return rows, nil
}
