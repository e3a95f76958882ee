package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/redraft/redraft/tasks"
)

const timedJobs = 4000

// A contender does count jobs on a new rig. Its time runs from before the first job is submitted
// until the last is approved.
type contender func(ctx context.Context, r *rig, work stages, count int) (time.Duration, error)

// jobs compares Redraft with the least that its back end could do for a job. All contenders run in
// this process, beside the models, with the same calls and the same number of slots.
func jobs(ctx context.Context, b *bench, on backend) ([]row, error) {
	name, bare, target := "two bare asynq hops", contender(bareAsynq), 0.65
	if on == onLocal {
		name, bare, target = "a bare SQLite loop of five commits", bareSQLite, 0.6
	}
	noCalls, noCallsErr := b.race(ctx, on, bare, false)
	baseline, baselineErr := b.race(ctx, on, bare, true)
	own, err := b.race(ctx, on, throughClient, true)
	ratio := own.rate / baseline.rate
	return []row{
		newRow("Jobs/s with instant models, against "+name, "%.2f (%.0f against %.0f jobs/s; %d jobs, %d slots a stage)",
			ratio, own.rate, baseline.rate, timedJobs, defaultSlots).against(fmt.Sprint(target, " or more"), ratio >= target),
		newRow("The same, when only the baseline makes no model calls", "%.2f (%.0f against %.0f jobs/s)", own.rate/noCalls.rate, own.rate, noCalls.rate),
		newRow("CPU for a job, with the models' and the store's, against the same baseline", "%.2f ms against %.2f ms (Redis: %.2f and %.2f ms)",
			milliseconds(own.cpu), milliseconds(baseline.cpu), milliseconds(own.redisCPU), milliseconds(baseline.redisCPU)),
	}, errors.Join(noCallsErr, baselineErr, err)
}

// A speed is a contender's jobs a second, and the CPU time of one job. That changes less with a machine's load.
type speed struct {
	rate float64
	// cpu includes redisCPU.
	cpu, redisCPU time.Duration
}

func (b *bench) race(ctx context.Context, on backend, run contender, callModels bool) (speed, error) {
	r, err := b.newRig(ctx, on, script{})
	if err != nil {
		return speed{}, err
	}
	defer r.close()
	work, calls := stages(withoutCalls{}), 0
	if callModels {
		if work, err = r.directCalls(); err != nil {
			return speed{}, err
		}
		calls = 2 * timedJobs
	}
	processes := []*process{{name: "bench", pid: os.Getpid()}}
	if r.redis != nil {
		processes = append(processes, r.redis.process)
	}
	runtime.GC() // No contender pays for the garbage of the one before.
	var took time.Duration
	used, err := cpuDuring(func() (err error) {
		took, err = run(ctx, r, work, timedJobs)
		return err
	}, processes...)
	if err != nil {
		return speed{}, err
	}
	s := speed{rate: timedJobs / took.Seconds()}
	if r.redis != nil {
		s.redisCPU = used[1] / timedJobs
	}
	s.cpu = used[0]/timedJobs + s.redisCPU
	return s, r.models.expect(calls)
}

// throughClient is Redraft, which makes its own calls.
func throughClient(ctx context.Context, r *rig, _ stages, count int) (time.Duration, error) {
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() {
		defer stop()
		served <- r.client.Work(ctx, tasks.StageGenerate, tasks.StageReview)
	}()
	took, err := timeBatch(ctx, r, count)
	stop()
	return took, errors.Join(err, <-served)
}

func timeBatch(ctx context.Context, r *rig, count int) (time.Duration, error) {
	// The baselines' servers are up before their clocks start, and one job shows that Redraft's are.
	if _, err := r.complete(ctx, batchOf(1, reviewed)); err != nil {
		return 0, err
	}
	r.models.forget()
	stopProfile, err := r.profile()
	if err != nil {
		return 0, err
	}
	defer stopProfile()
	began := time.Now()
	batch, err := r.complete(ctx, batchOf(count, reviewed))
	// The batch's own time leaves out the pause between two looks of the waiting client.
	return batch.FinishedAt.Sub(began), err
}

// profile starts the CPU profile, if one was asked for.
func (r *rig) profile() (stop func(), err error) {
	path := r.bench.cpuProfile
	if path == "" {
		return func() {}, nil
	}
	if r.bench.only == "" {
		path += "." + string(r.on)
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		file.Close()
	}, pprof.StartCPUProfile(file)
}
