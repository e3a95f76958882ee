package main

import (
	"context"
	"time"
)

// idle reads the CPU times of a worker and a reviewer that have nothing to do.
func idle(ctx context.Context, b *bench, on backend) ([]row, error) {
	const settle, window = 2 * time.Second, 10 * time.Second
	h, err := b.history(ctx, on, largeBatch)
	if err != nil {
		return nil, err
	}
	fleet, err := h.serve(ctx, defaultSlots, "worker", "reviewer")
	if err != nil {
		return nil, err
	}
	defer fleet[0].stop()
	defer fleet[1].stop()
	if err := sleep(ctx, settle); err != nil {
		return nil, err
	}
	if on == onRedis {
		fleet = append(fleet, h.redis.process)
	}
	used, err := cpuDuring(func() error { return sleep(ctx, window) }, fleet...)
	if err != nil {
		return nil, err
	}

	var rows []row
	for i, who := range []string{"an idle worker", "an idle reviewer", "Redis under those two"}[:len(used)] {
		percent := 100 * used[i].Seconds() / window.Seconds()
		r := newRow("CPU of "+who+", with 100,000 finished jobs", "%.1f%% of a core (%v in %v)", percent, used[i], window)
		if i < 2 {
			r = r.against("about 1% (under 1.5%)", percent < 1.5)
		}
		rows = append(rows, r)
	}
	return rows, nil
}
