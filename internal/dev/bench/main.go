// Bench measures Redraft against ideal schedules and bare baselines, and prints a Markdown table.
// Run it on Linux, from the repository's root, with redis-server on PATH:
//
//	go run ./internal/dev/bench [-on redis|local] [-cpuprofile FILE] [-verdicts FILE] [MEASURE...]
//
// Its models are scripted and its servers listen on loopback, so it needs no key and costs nothing.
// Both sides of each ratio come from the same run. A missed target is a result: only a measure that
// could not be taken makes the exit code 1.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// measureLimit bounds one measure on one back end, and with it every loop.
const measureLimit = 15 * time.Minute

type backend string

const (
	onRedis backend = "redis"
	onLocal backend = "local"
	// onNone is for a baseline that keeps no records.
	onNone backend = "none"
)

// A measure takes its figures on one back end at a time.
type measure struct {
	name, about string
	on          []backend
	take        func(context.Context, *bench, backend) ([]row, error)
	// onRequest keeps it out of the default run.
	onRequest bool
}

var (
	both = []backend{onRedis, onLocal}
	// What a batch costs does not depend on its back end.
	localOnly = []backend{onLocal}
)

var measures = []measure{
	{name: "schedule", about: "share of the ideal schedule, with the reviewer as bottleneck", on: []backend{onRedis, onLocal, onNone}, take: schedule},
	{name: "workers", about: "four worker processes against one", on: both, take: workers},
	{name: "chain", about: "hand-overs in a chain of steps", on: both, take: chain},
	{name: "steps", about: "CPU of a pipeline of 1,000 steps against one of 100, in four shapes", on: both, take: steps},
	{name: "jobs", about: "jobs/s with instant models, against bare asynq and bare SQLite", on: both, take: jobs},
	{name: "feed", about: "Redis's CPU for a job, and the calls that one Redis can feed", on: []backend{onRedis}, take: feed},
	{name: "inflight", about: "memory and connections with 1,000 calls in flight", on: both, take: inFlight},
	{name: "size", about: "store size of a finished job", on: both, take: size},
	{name: "defaults", about: "store size of a long default that 2,000 tasks share", on: both, take: defaults},
	{name: "restart", about: "how soon a killed run's calls start again", on: localOnly, take: restart},
	{name: "overtake", about: "a one-task batch behind 100,000 jobs", on: both, take: overtake},
	{name: "shares", about: "a batch's share of the slots behind a wide one, at each priority", on: both, take: shares},
	{name: "far", about: "calls that one worker starts in a second, 50 ms from Redis, against bare asynq", on: []backend{onRedis}, take: far},
	{name: "scale", about: "time and memory for 100,000 jobs against 10,000", on: both, take: scale},
	{name: "workbook", about: "time and memory for 100,000 rows in and out as a workbook, against 10,000", on: localOnly, take: workbook},
	{name: "idle", about: "CPU of an idle worker and reviewer", on: both, take: idle},
	{name: "saving", about: "cost of 5,000 short drafts against the reviewer writing them", on: localOnly, take: saving},
	{name: "cache", about: "input at full price when 200 jobs share a guide", on: localOnly, take: caching},
	{name: "reuse", about: "calls for a sheet of which few rows are new", on: localOnly, take: reuse},
	{name: "judges", about: "strong reviews for each result, on the judges of -verdicts (only when named)", on: localOnly, take: judges, onRequest: true},
	{name: "photos", about: "memory for 1,000 photos of 2 MB; needs 5 GB of room (only when named)", on: both, take: photos, onRequest: true},
	{name: "million", about: "1,000,000 tasks from enqueue to delete (only when named)", on: both, take: million, onRequest: true},
}

type options struct {
	// only is the one back end to measure, or empty for all.
	only       backend
	cpuProfile string
	verdicts   string
}

func main() {
	var o options
	flag.StringVar((*string)(&o.only), "on", "", "measure only this `back end`: redis or local")
	flag.StringVar(&o.cpuProfile, "cpuprofile", "", "write a CPU profile of Redraft's part of the measure jobs to this `file`;\n"+
		"without -on, to FILE.redis and FILE.local")
	flag.StringVar(&o.verdicts, "verdicts", "", "a CSV `file` for the measure judges, with the columns item,cheap,strong;\n"+
		"each judge has a y or an n for each of three drafts, such as nny")
	flag.Usage = usage
	flag.Parse()
	chosen, err := choose(flag.Args(), o)
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	report, err := run(ctx, chosen, o)
	fmt.Print(report)
	switch {
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "bench: interrupted")
		os.Exit(130)
	case err != nil:
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprint(os.Stderr, "Usage: go run ./internal/dev/bench [FLAGS] [MEASURE...]\n\nMeasures:\n")
	for _, m := range measures {
		fmt.Fprintf(os.Stderr, "  %-9s %s\n", m.name, m.about)
	}
	fmt.Fprint(os.Stderr, "\nFlags:\n")
	flag.PrintDefaults()
}

// choose returns the named measures, or the default ones for no names.
func choose(names []string, o options) ([]measure, error) {
	var chosen []measure
	if len(names) == 0 {
		chosen = slices.DeleteFunc(slices.Clone(measures), func(m measure) bool { return m.onRequest })
	}
	for _, name := range names {
		i := slices.IndexFunc(measures, func(m measure) bool { return m.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no measure %q; -h lists them, and flags go first", name)
		}
		chosen = append(chosen, measures[i])
	}
	switch {
	case o.only != "" && !slices.Contains(both, o.only):
		return nil, fmt.Errorf("-on takes redis or local, not %q", o.only)
	case o.cpuProfile != "" && len(names) > 0 && !slices.Contains(names, "jobs"):
		return nil, errors.New("-cpuprofile applies to the measure jobs; name it too")
	}
	return chosen, nil
}

// run returns the figures that it could take, even beside an error.
func run(ctx context.Context, chosen []measure, o options) (report string, err error) {
	if runtime.GOOS != "linux" {
		return "", errors.New("it reads memory and CPU times from /proc, so it runs on Linux only")
	}
	b, err := newBench(ctx, o)
	if err != nil {
		return "", err
	}
	defer b.close()

	machine, began := describeMachine(ctx, b.dir), time.Now()
	var results table
	for _, m := range chosen {
		for _, on := range m.on {
			if ctx.Err() == nil && (o.only == "" || on == o.only || on == onNone) {
				rows, failure := b.take(ctx, m, on)
				results.add(on, rows)
				err = errors.Join(err, failure)
			}
		}
	}
	return fmt.Sprintf("%s\n%s The run took %s.\n", results.String(), machine, time.Since(began).Round(time.Second)), err
}

func (b *bench) take(ctx context.Context, m measure, on backend) ([]row, error) {
	ctx, cancel := context.WithTimeout(ctx, measureLimit)
	defer cancel()
	fmt.Fprintf(os.Stderr, "%s on %s ... ", m.name, on)
	began := time.Now()
	rows, err := m.take(ctx, b, on)
	fmt.Fprintln(os.Stderr, time.Since(began).Round(time.Second))
	if err != nil {
		return []row{{measure: m.name, figure: "not measured", outcome: "failed"}}, fmt.Errorf("%s on %s: %w", m.name, on, err)
	}
	return rows, nil
}
