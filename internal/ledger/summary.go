package ledger

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// WidestWithoutSummary is the most jobs in a unit for which reading them all is about as cheap as a summary.
const WidestWithoutSummary = 16

// Summaries give a release the state of every job of a wide unit, without reading their records.
//
// A stored summary has a letter for each job, as the last release saw it. Since then, a job can have ended or
// gone back to waiting only if it is woken, and an ended one can have moved only if something else wrote the
// batch. So a summary holds, with the woken jobs read anew, while every write of the batch since has been a
// release that saved its summaries. After any other, such as a retry or the work of a program that knows no
// summaries, a new series begins, and each unit is read whole once.
type Summaries struct {
	t      *Txn
	series store.Version
	// stored has an entry for each unit that was loaded. It is empty if all of the unit's jobs were read.
	stored map[int]string
}

// A summaryHead names the series that holds for one version of the batch.
type summaryHead struct {
	Batch  store.Version `json:"batch"`
	Series store.Version `json:"series"`
}

type summary struct {
	Series store.Version `json:"series"`
	States string        `json:"states"`
}

// stateLetters are stored, and stand for letteredStates in order.
const stateLetters = "wqrhACRFSX"

var letteredStates = []tasks.State{
	tasks.Waiting, tasks.Queued, tasks.Running, tasks.Held,
	tasks.Approved, tasks.Completed, tasks.Rejected, tasks.Failed, tasks.Skipped, tasks.Cancelled,
}

func summaryHeadKey(batch string) store.Key { return store.Key{Space: batch, Name: "summaries"} }

func summaryKey(batch string, unit int) store.Key {
	return store.Key{Space: batch, Name: "summary/" + strconv.Itoa(unit)}
}

// Summaries returns the summaries for an update that releases jobs, and reopens none.
func (t *Txn) Summaries() *Summaries { return &Summaries{t: t, stored: map[int]string{}} }

// Load reads as many jobs of the units as [Summaries.States] needs. In wide units it settles the woken
// jobs, so the caller must look at every step of each.
func (s *Summaries) Load(ctx context.Context, units []int) error {
	t := s.t
	if t.Batch.Width <= WidestWithoutSummary {
		return t.Load(ctx, t.Batch.Jobs(units...))
	}
	if err := s.read(ctx, units); err != nil {
		return err
	}
	var woken, unknown []int
	for _, unit := range units {
		before := unit * t.Batch.Width
		some, err := t.ledger.numbersUpTo(ctx, wakeIndex(t.ID), before, before+t.Batch.Width, t.Batch.Width)
		if err != nil {
			return err
		}
		if woken = append(woken, some...); s.stored[unit] == "" {
			some = t.Batch.Jobs(unit)
		}
		unknown = append(unknown, some...)
	}
	if err := t.Load(ctx, unknown); err != nil {
		return err
	}
	for _, n := range woken {
		t.Settle(n)
	}
	return nil
}

// read takes a summary that is damaged, or of another series, for none.
func (s *Summaries) read(ctx context.Context, units []int) error {
	t := s.t
	keys := []store.Key{t.batchKey(), summaryHeadKey(t.ID)}
	for _, unit := range units {
		keys = append(keys, summaryKey(t.ID, unit))
	}
	snapshot, err := t.ledger.store.Get(ctx, store.Query{Records: keys})
	if err != nil {
		return err
	}
	if snapshot.Records[0].Version != t.batch.Version {
		return store.ErrConflict // The commit would fail too, after the units had been read whole.
	}
	var head summaryHead
	if decode(keys[1], snapshot.Records[1], &head) != nil || head.Batch != t.batch.Version {
		head.Series = t.tx.Stamp
	}
	s.series = head.Series
	for i, unit := range units {
		var found summary
		if decode(keys[2+i], snapshot.Records[2+i], &found) != nil || found.Series != s.series ||
			len(found.States) != t.Batch.Width || strings.Trim(found.States, stateLetters) != "" {
			found.States = ""
		}
		s.stored[unit] = found.States
	}
	return nil
}

// States returns the state of each job of a unit that has been loaded. It is exact for the jobs that the
// update has read. Any other may since have been cancelled or, if it was under way, have moved on.
func (s *Summaries) States(unit int) []tasks.State {
	states, stored := make([]tasks.State, s.t.Batch.Width), s.stored[unit]
	for step := range states {
		if loaded := s.t.jobs[unit*len(states)+step+1]; loaded != nil {
			states[step] = loaded.job.State
		} else {
			states[step] = letteredStates[strings.IndexByte(stateLetters, stored[step])]
		}
	}
	return states
}

// Save stores the summaries of the wide units that were loaded. It comes after the update's last change to a job.
func (s *Summaries) Save() {
	t := s.t
	if len(s.stored) == 0 {
		return
	}
	t.Touch()
	t.tx.Put(summaryHeadKey(t.ID), encode(summaryHead{Batch: t.tx.Stamp, Series: s.series}))
	for unit := range s.stored {
		letters := make([]byte, t.Batch.Width)
		for step, state := range s.States(unit) {
			letters[step] = stateLetters[slices.Index(letteredStates, state)]
		}
		t.tx.Put(summaryKey(t.ID, unit), encode(summary{Series: s.series, States: string(letters)}))
	}
}

// Loaded reports whether job n has been read.
func (t *Txn) Loaded(n int) bool { return t.jobs[n] != nil }
