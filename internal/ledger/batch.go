package ledger

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spotcheck"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// A Batch is the record of one submission.
//
// Its jobs come in units: one task, or all the steps for one row. A job has no record until its
// unit is opened, so submitting or cancelling a million jobs writes no job at all.
type Batch struct {
	Name string `json:"name"`
	// Units times Width is the number of jobs.
	Units int `json:"units"`
	Width int `json:"width"`
	// Opened counts the leading units whose jobs have records.
	Opened int    `json:"opened"`
	Demand Demand `json:"needs"`
	// LargestInput is the size of the longest input of a unit, so that reads of many can be bounded.
	LargestInput int `json:"largest_input"`
	// SharedPrefixes name the beginnings of prompts that are worth caching. They change only what calls cost,
	// so they are no feature.
	SharedPrefixes []string `json:"shared_prefixes,omitempty"`
	// Features names what a process must know to work on the batch. A batch with any is format 2.
	Features []string `json:"features,omitempty"`

	MaxWorkers int        `json:"max_workers,omitempty"`
	Budget     loop.Money `json:"budget,omitempty"`
	Cancelled  bool       `json:"cancelled,omitempty"`

	// Priority is empty for a normal one. It never changes, since the names of deliveries hold it.
	Priority tasks.Priority `json:"priority,omitempty"`

	SpotCheck *spotcheck.Plan `json:"spot_check,omitempty"`
	// Trial counts the leading units that make a trial. No others are opened until PastTrial is set.
	Trial     int  `json:"trial,omitempty"`
	PastTrial bool `json:"past_trial,omitempty"`
	// Reuse is the batch of whose results this one holds copies. It may have been deleted since.
	Reuse string `json:"reuse,omitempty"`

	Key string `json:"key,omitempty"`
	// Digest is equal for batches of equal tasks.
	Digest   string    `json:"digest"`
	Created  time.Time `json:"created"`
	Finished time.Time `json:"finished,omitzero"`
}

// Demand is what it takes to work on a batch.
type Demand struct {
	Lanes []Lane `json:"lanes"`
	// Models are the worker's, as the tasks name them; the empty name is the worker's own.
	Models []string `json:"models"`
	// Escalations are those of Models that only make last attempts.
	Escalations []string `json:"escalations,omitempty"`
	// Screeners and Reviewers are likewise as the tasks name them. Reviewers is left empty if all is for the
	// reviewer's own model.
	Screeners []string `json:"screeners,omitempty"`
	Reviewers []string `json:"reviewers,omitempty"`
}

// ModelsFor returns the models that the tasks name for a stage.
func (d Demand) ModelsFor(stage tasks.Stage) []string {
	switch {
	case stage == tasks.StageGenerate:
		return d.Models
	case stage == tasks.StageScreen:
		return d.Screeners
	case stage != tasks.StageReview:
		return nil
	case len(d.Reviewers) == 0 && slices.Contains(d.Lanes, LaneOf(stage, "")):
		return []string{""}
	}
	return d.Reviewers
}

// Openable is how many units may have been opened by now: all of them, or those of a trial.
func (b *Batch) Openable() int {
	if b.Trial > 0 && !b.PastTrial {
		return min(b.Trial, b.Units)
	}
	return b.Units
}

// TrialEnded reports whether every job of a trial has ended, while others wait for a resume. It needs the counters.
func (t *Txn) TrialEnded() bool {
	open := t.Counters.Active() + t.Counters.In(tasks.Waiting, tasks.Held)
	return open == 0 && t.Batch.Opened == t.Batch.Openable() && t.Batch.Opened < t.Batch.Units
}

// Total is the number of jobs.
func (b *Batch) Total() int { return b.Units * b.Width }

// UnitOf returns the unit, from 0, that job n belongs to.
func (b *Batch) UnitOf(n int) int { return (n - 1) / b.Width }

// Jobs returns the numbers of the jobs of some units, in order.
func (b *Batch) Jobs(units ...int) []int {
	numbers := make([]int, 0, len(units)*b.Width)
	for _, unit := range units {
		for step := range b.Width {
			numbers = append(numbers, unit*b.Width+step+1)
		}
	}
	return numbers
}

// Batches yields the ids of the batches, newest first: all of them, or those that come after one.
func (l *Ledger) Batches(ctx context.Context, after string) iter.Seq2[string, error] {
	if after == "" {
		return l.batchesAfter(ctx, store.Entry{Score: store.MaxScore})
	}
	return func(yield func(string, error) bool) {
		t, err := l.Read(ctx, after, Want{})
		if errors.Is(err, fault.ErrNotFound) {
			err = fault.NotFoundf("there is no batch %.80q to list after; start again from the first page", after)
		}
		if err != nil {
			yield("", err)
			return
		}
		l.batchesAfter(ctx, store.Entry{Member: after, Score: score(t.Batch.Created)})(yield)
	}
}

// batchesAfter yields the batches that come after a place in the list.
func (l *Ledger) batchesAfter(ctx context.Context, start store.Entry) iter.Seq2[string, error] {
	const page = 200
	return func(yield func(string, error) bool) {
		for last, more := start, true; more; {
			// Pages overlap, in case two batches share a time.
			entries, err := l.newestBatches(ctx, last.Score, page)
			if err != nil {
				yield("", err)
				return
			}
			more = false
			for _, entry := range entries {
				if entry.Score == last.Score && entry.Member >= last.Member {
					continue
				}
				if last, more = entry, len(entries) == page; !yield(entry.Member, nil) {
					return
				}
			}
		}
	}
}

// newestBatches merges the lists of both formats, and returns up to limit entries from maxScore down.
func (l *Ledger) newestBatches(ctx context.Context, maxScore int64, limit int) ([]store.Entry, error) {
	var all []store.Entry
	for _, f := range layouts {
		entries, err := l.store.Range(ctx, f.batchesIndex(), store.Span{Max: maxScore, Limit: limit, Reverse: true})
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	slices.SortFunc(all, func(a, b store.Entry) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Member, a.Member))
	})
	return all[:min(limit, len(all))], nil
}
