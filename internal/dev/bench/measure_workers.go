package main

import (
	"context"
	"slices"
	"time"
)

// workers gives each process the same number of rounds, so that the start of a batch weighs the same
// in both rates.
func workers(ctx context.Context, b *bench, on backend) ([]row, error) {
	const rounds = 10
	var rates []float64
	for _, processes := range []int{1, 4} {
		count := rounds * defaultSlots * processes
		seen, err := b.try(ctx, on, trial{
			script: script{draftTime: time.Second}, slots: defaultSlots, roles: slices.Repeat([]string{"worker"}, processes),
			batch: batchOf(count, unreviewed), calls: count,
		})
		if err != nil {
			return nil, err
		}
		rates = append(rates, float64(count)/seen.span().Seconds())
	}
	ratio := rates[1] / rates[0]
	return []row{
		newRow("Four worker processes against one, with 1 s calls", "%.2f times (%.1f against %.1f jobs/s; %d slots each)",
			ratio, rates[1], rates[0], defaultSlots).against("3.8 times or more", ratio >= 3.8),
	}, nil
}
