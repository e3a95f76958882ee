package view

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// Jobs are read a page at a time, and their texts a few MiB at a time, so memory stays flat.
const (
	pageJobs  = 100
	pageBytes = 4 << 20
)

// Job reads one job.
func (r Reader) Job(ctx context.Context, id ledger.JobID) (job tasks.Job, err error) {
	t, err := r.Ledger.Read(ctx, id.Batch, ledger.Want{Jobs: []int{id.N}})
	if err != nil {
		return job, err
	}
	jobs, err := r.showJobs(ctx, t, []int{id.N})
	if err != nil {
		return job, err
	}
	return jobs[0], nil
}

// A Filter chooses among the jobs whose numbers are above After.
type Filter struct {
	State      tasks.State
	After      int
	Unreviewed bool
}

// Keeps reports whether the filter chooses such a job, whatever its number.
func (f Filter) Keeps(state tasks.State, unreviewed bool) bool {
	return (f.State == "" || state == f.State) && (!f.Unreviewed || unreviewed)
}

// Jobs yields the jobs that a filter chooses, in input order.
func (r Reader) Jobs(ctx context.Context, batch string, filter Filter) iter.Seq2[tasks.Job, error] {
	return func(yield func(tasks.Job, error) bool) {
		for after := max(filter.After, 0); ; {
			t, numbers, err := r.page(ctx, batch, filter, after)
			if err != nil {
				yield(tasks.Job{}, err)
			}
			if err != nil || len(numbers) == 0 {
				return
			}
			after = numbers[len(numbers)-1]
			numbers = slices.DeleteFunc(numbers, func(n int) bool { return !filter.Keeps(t.State(n), t.Job(n).Unreviewed()) })
			for len(numbers) > 0 {
				jobs, err := r.showJobs(ctx, t, numbers)
				if err != nil {
					yield(tasks.Job{}, err)
					return
				}
				for _, job := range jobs {
					if !yield(job, nil) {
						return
					}
				}
				numbers = numbers[len(jobs):]
			}
		}
	}
}

// page reads the next jobs that a filter may choose. Opened jobs are found by an index; the rest can
// only be waiting or cancelled, and are taken in turn.
func (r Reader) page(ctx context.Context, batch string, filter Filter, after int) (t *ledger.Txn, numbers []int, err error) {
	if t, err = r.Ledger.Read(ctx, batch, ledger.Want{}); err != nil {
		return nil, nil, err
	}
	state := filter.State
	switch {
	case filter.Unreviewed:
		state = tasks.Completed
		numbers, err = r.Ledger.Unreviewed(ctx, batch, after, pageJobs)
	case state != "":
		numbers, err = r.Ledger.InState(ctx, batch, state, after, pageJobs)
	}
	if err != nil {
		return nil, nil, err
	}
	if state == tasks.Waiting && !t.Batch.Cancelled || state == tasks.Cancelled && t.Batch.Cancelled || state == "" {
		if opened := t.Batch.Opened * t.Batch.Width; state != "" {
			numbers = slices.DeleteFunc(numbers, func(n int) bool { return n > opened })
			after = max(after, opened)
		}
		for n := after + 1; n <= t.Batch.Total() && len(numbers) < pageJobs; n++ {
			numbers = append(numbers, n)
		}
	}
	return t, numbers, t.Load(ctx, numbers)
}

// showJobs returns the first of some jobs, and as many more as fit in a page of text.
func (r Reader) showJobs(ctx context.Context, t *ledger.Txn, numbers []int) ([]tasks.Job, error) {
	plan, err := r.Ledger.Plan(ctx, t.ID)
	if err != nil {
		return nil, err
	}
	var keys []string
	fit := 0
	for size := 0; fit < len(numbers) && size < pageBytes; fit++ {
		keys, size = append(keys, plan.InputKey(numbers[fit])), size+t.Batch.LargestInput
		for _, attempt := range t.Job(numbers[fit]).History {
			for _, text := range attempt.Texts() {
				keys, size = append(keys, text.Key), size+text.To
			}
		}
	}
	texts := loop.Texts{}
	// Damage is left for each job to find in its own texts.
	if err := r.Ledger.Fetch(ctx, t.ID, texts, keys...); err != nil && !errors.Is(err, ledger.ErrDamaged) {
		return nil, err
	}
	jobs := make([]tasks.Job, fit)
	for i, n := range numbers[:fit] {
		if err = r.fetchWhole(ctx, t, plan, n, texts); err == nil {
			jobs[i], err = showJob(t, plan, n, texts)
		}
		if errors.Is(err, ledger.ErrDamaged) {
			jobs[i] = showDamaged(t, n, err)
		} else if err != nil {
			return nil, err
		}
	}
	return jobs, nil
}
