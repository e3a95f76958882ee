package main

import (
	"context"
	"time"
)

// commandCosts is what the commands take for a batch of one size.
type commandCosts struct {
	enqueue, results, run cost
	status                time.Duration
}

// scale runs the commands as a user would, on a store of its own for each size.
func scale(ctx context.Context, b *bench, on backend) ([]row, error) {
	small, err := costsFor(ctx, b, on, smallBatch)
	if err != nil {
		return nil, err
	}
	large, err := costsFor(ctx, b, on, largeBatch)
	if err != nil {
		return nil, err
	}
	if small.status, large.status, err = statusTimes(ctx, b, on); err != nil {
		return nil, err
	}
	compare := func(what, unit string, large, small float64, target string, most float64) row {
		return newRow("100,000 jobs against 10,000: "+what, "%.2f times (%.1f against %.1f %s)", large/small, large, small, unit).
			against(target, large/small <= most)
	}
	rows := []row{
		compare("time of `enqueue`", "ms", milliseconds(large.enqueue.time), milliseconds(small.enqueue.time), "12 times at most", 12),
		compare("time of `status`", "ms", milliseconds(large.status), milliseconds(small.status), "the same (1.25 times at most)", 1.25),
		compare("memory of `enqueue`", "MB", large.enqueue.peakMB, small.enqueue.peakMB, "twice at most", 2),
		compare("memory of `results`", "MB", large.results.peakMB, small.results.peakMB, "twice at most", 2),
	}
	if on == onLocal {
		rows = append(rows, compare("memory of `run --no-review`", "MB", large.run.peakMB, small.run.peakMB, "twice at most", 2))
	}
	return append(rows, newRow("100,000 jobs against 10,000: time of `run --no-review`", "%.2f times (%.1f against %.1f s)",
		large.run.time.Seconds()/small.run.time.Seconds(), large.run.time.Seconds(), small.run.time.Seconds())), nil
}

func costsFor(ctx context.Context, b *bench, on backend, count int) (c commandCosts, err error) {
	if c.enqueue, err = enqueueCost(ctx, b, on, count); err != nil {
		return c, err
	}
	h, err := b.history(ctx, on, count)
	if err != nil {
		return c, err
	}
	c.run = h.run
	c.results, err = h.command(ctx, "results", h.batch)
	return c, err
}

// statusTimes takes the two sizes in turn, many times: one status is so short that a single timing, or
// a drift of the machine's speed between the sizes, would be most of the figure.
func statusTimes(ctx context.Context, b *bench, on backend) (small, large time.Duration, err error) {
	times := map[int][]time.Duration{}
	for range 51 {
		for _, count := range []int{smallBatch, largeBatch} {
			h, err := b.history(ctx, on, count)
			if err != nil {
				return 0, 0, err
			}
			status, err := h.command(ctx, "status", h.batch)
			if err != nil {
				return 0, 0, err
			}
			times[count] = append(times[count], status.time)
		}
	}
	return median(times[smallBatch]), median(times[largeBatch]), nil
}

func enqueueCost(ctx context.Context, b *bench, on backend, count int) (cost, error) {
	r, err := b.newRig(ctx, on, script{})
	if err != nil {
		return cost{}, err
	}
	defer r.close()
	file, err := r.taskFile(count)
	if err != nil {
		return cost{}, err
	}
	return r.command(ctx, "enqueue", "-f", file)
}
