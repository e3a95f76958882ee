package main

import (
	"context"
	"time"
)

// feed works out how many calls in flight would fill the one core that Redis runs commands on. A
// call costs Redis half a job, and then a little for each second that its lease is kept.
func feed(ctx context.Context, b *bench, _ backend) ([]row, error) {
	perJob, err := redisCPUPerJob(ctx, b)
	if err != nil {
		return nil, err
	}
	holding, err := redisCoresPerHeldCall(ctx, b)
	if err != nil {
		return nil, err
	}
	calls := func(seconds float64) float64 { return 1 / (perJob.Seconds()/2/seconds + holding) }
	return []row{
		newRow("Redis CPU for a job of two calls", "%.3f ms (over %d jobs), so %.0f jobs/s a core",
			milliseconds(perJob), timedJobs, 1/perJob.Seconds()),
		newRow("Redis CPU to keep a call in flight", "%.1f µs a second (over %d calls, with as many queued)", holding*1e6, manyCalls),
		newRow("Calls in flight that would fill a Redis core, worked out from those two",
			"%.0f calls of 1 s, %.0f of 10 s or %.0f of 60 s", calls(1), calls(10), calls(60)),
	}, nil
}

func redisCPUPerJob(ctx context.Context, b *bench) (time.Duration, error) {
	r, err := b.newRig(ctx, onRedis, script{})
	if err != nil {
		return 0, err
	}
	defer r.close()
	if _, err := r.serve(ctx, defaultSlots, "worker", "reviewer"); err != nil {
		return 0, err
	}
	used, err := cpuDuring(func() error {
		_, err := r.complete(ctx, batchOf(timedJobs, reviewed))
		return err
	}, r.redis.process)
	if err != nil {
		return 0, err
	}
	return used[0] / timedJobs, nil
}

// redisCoresPerHeldCall has as many jobs queued as in flight, as a batch's default window does.
func redisCoresPerHeldCall(ctx context.Context, b *bench) (float64, error) {
	const window = 10 * time.Second // A whole lease.
	r, err := b.newRig(ctx, onRedis, script{draftTime: measureLimit})
	if err != nil {
		return 0, err
	}
	defer r.close()
	if _, err := r.serve(ctx, manyCalls, "worker"); err != nil {
		return 0, err
	}
	if _, err := r.client.Enqueue(ctx, batchOf(2*manyCalls, unreviewed)); err != nil {
		return 0, err
	}
	if err := until(ctx, "every call is in flight", func() bool { return r.models.traffic().inFlight == manyCalls }); err != nil {
		return 0, err
	}
	used, err := cpuDuring(func() error { return sleep(ctx, window) }, r.redis.process)
	if err != nil {
		return 0, err
	}
	return used[0].Seconds() / window.Seconds() / manyCalls, r.models.expect(manyCalls)
}
