package main

import (
	"context"
	"fmt"
	"time"

	"github.com/redraft/redraft/tasks"
)

// shapes give the steps that a step needs, as a range. Steps count from 1.
var shapes = []struct {
	name  string
	needs func(step, count int) (from, to int)
}{
	{"a chain", func(step, _ int) (int, int) { return max(step-1, 1), step - 1 }},
	{"independent steps", func(int, int) (int, int) { return 1, 0 }},
	{"a fan-out", func(step, _ int) (int, int) { return 1, min(step-1, 1) }},
	{"a fan-in", func(step, count int) (int, int) { return 1, step / count * (step - 1) }},
}

// steps compares the CPU of pipelines of two lengths. The short one runs ten times, so that both sides are
// many ticks of the CPU clock, and neither has the start of a process in it.
func steps(ctx context.Context, b *bench, on backend) ([]row, error) {
	const short, long = 100, 1000
	var rows []row
	for _, shape := range shapes {
		var cpu [2]time.Duration
		for i, count := range []int{short, long} {
			pipeline := specs(count, unreviewed)
			for step := range pipeline {
				pipeline[step].Needs = []string{}
				for earlier, last := shape.needs(step+1, count); earlier <= last; earlier++ {
					pipeline[step].Needs = append(pipeline[step].Needs, fmt.Sprint("Step ", earlier))
				}
			}
			var err error
			if cpu[i], err = pipelineCPU(ctx, b, on, pipeline, long/count); err != nil {
				return nil, err
			}
		}
		times := cpu[1].Seconds() / cpu[0].Seconds()
		rows = append(rows, newRow("CPU of 1,000 steps against 100: "+shape.name, "%.1f times (%.0f against %.0f ms)",
			times, milliseconds(cpu[1]), milliseconds(cpu[0])).against("12 times at most", times <= 12))
	}
	return rows, nil
}

// pipelineCPU returns the mean CPU time that a worker, and Redis if there is one, take for a pipeline.
func pipelineCPU(ctx context.Context, b *bench, on backend, pipeline []tasks.Spec, runs int) (time.Duration, error) {
	r, err := b.newRig(ctx, on, script{})
	if err != nil {
		return 0, err
	}
	defer r.close()
	processes, err := r.serve(ctx, defaultSlots, "worker")
	if err != nil {
		return 0, err
	}
	if on == onRedis {
		processes = append(processes, r.redis.process)
	}
	used, err := cpuDuring(func() error {
		for range runs {
			if _, err := r.complete(ctx, tasks.Submission{Steps: pipeline}); err != nil {
				return err
			}
		}
		return r.models.expect(runs * len(pipeline))
	}, processes...)
	var total time.Duration
	for _, cpu := range used {
		total += cpu
	}
	return total / time.Duration(runs), err
}
