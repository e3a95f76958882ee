// Package apply writes the changes of a batch into a folder: those that merge with what it holds, and that pass
// the final check together. A job goes in whole or not at all, and a person's edit is never lost.
package apply

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
)

// Options are for [Folder.Apply].
type Options struct {
	// Again puts back the changes that a person has undone.
	Again bool
	// Check is nil if there is no final check.
	Check FinalCheck
}

// An Outcome is what an apply did, or would do.
type Outcome struct {
	// Written is what changed in the folder, and Applied lists the jobs that went in with it.
	Written change.Set
	Applied []int
	// InFolder lists all the jobs whose changes the folder holds afterwards.
	InFolder []int
	// Drafted has the paths that the batch has written in the folder, this time or earlier.
	Drafted []string
	LeftOut []Omission
	// Undone are the jobs that went in earlier, and that a person has taken out since.
	Undone []Omission
	// CheckFailure is set if the final check fails both with all the changes and with none. Nothing is written then.
	CheckFailure string
}

// An Omission is a job that is not in the folder, and why.
type Omission struct {
	Change
	// Reason is worded to follow the job's name, and CheckOutput says how the final check failed.
	Reason, CheckOutput string
	// Mendable is set if another draft of this job could go in.
	Mendable bool
}

// Apply merges, checks and writes. If a file is saved meanwhile, it starts over from the folder as it then is.
// A folder that was opened with [OpenReadOnly] is not written to.
func (f *Folder) Apply(ctx context.Context, work *Work, options Options) (Outcome, error) {
	if len(work.record.Writing) > 0 {
		if f.readOnly() {
			return Outcome{}, fault.Conflictf("an apply to %s was cut short; finish it with a real one first", f.Dir)
		}
		if err := f.rollBack(ctx, work); err != nil {
			return Outcome{}, err
		}
	}
	changedOnce, unwritable := map[string]bool{}, map[string]error{}
	for {
		start := f.snapshot(work, options.Again)
		maps.Copy(start.unwritable, unwritable)
		merged, failure, err := start.choose(ctx, f.Dir, options.Check)
		if err != nil {
			return Outcome{}, err
		}
		var failed map[string]error
		if !f.readOnly() && len(merged.kept) > 0 {
			if failed, err = f.writeAll(ctx, work, merged); err != nil {
				return Outcome{}, err
			}
		}
		if len(failed) == 0 {
			return merged.outcome(work.earlier, failure), nil
		}
		for path, err := range failed {
			if changedOnce[path] || !errors.Is(err, errChanged) {
				unwritable[path] = err
			}
			changedOnce[path] = true
		}
	}
}

func (m *merge) outcome(earlier []Change, checkFailure string) Outcome {
	outcome := Outcome{
		Written: m.changes(), InFolder: slices.Sorted(maps.Keys(m.inFolder)), LeftOut: m.leftOut, Undone: m.start.undone, CheckFailure: checkFailure,
	}
	for _, kept := range m.kept {
		outcome.Applied = append(outcome.Applied, kept.Job)
	}
	for _, c := range slices.Concat(earlier, m.kept) {
		for _, file := range c.Files {
			outcome.Drafted = append(outcome.Drafted, file.Path)
		}
	}
	return outcome
}

// writeAll writes all of a merge or none of it. In the second case it returns the files that were in the way.
func (f *Folder) writeAll(ctx context.Context, work *Work, merged *merge) (failed map[string]error, err error) {
	files, failed := merged.changes(), map[string]error{}
	for _, file := range files {
		if err := f.expect(file.Path, file.Before); err != nil {
			failed[file.Path] = err
		}
	}
	if len(failed) > 0 || ctx.Err() != nil {
		return failed, ctx.Err()
	}
	ctx = context.WithoutCancel(ctx) // An interrupt waits for the few moments that the writing takes.
	if err := work.save(ctx, ledger.Applied{Drafts: work.record.Drafts, Writing: files}); err != nil {
		return nil, err
	}
	for i, file := range files {
		if err := f.replace(file.Path, file.Before, file.After); err != nil {
			work.record.Writing = files[:i]
			return map[string]error{file.Path: err}, f.rollBack(ctx, work)
		}
	}
	return nil, work.save(ctx, recordWith(work.record.Drafts, merged.kept))
}

// recordWith returns the record after some changes have gone in. A job's new draft takes the place of its old one.
func recordWith(drafts []ledger.AppliedDraft, kept []Change) ledger.Applied {
	drafts, places := slices.Clone(drafts), map[int]int{}
	for i, draft := range drafts {
		places[draft.Job] = i
	}
	for _, c := range kept {
		if i, known := places[c.Job]; known {
			drafts[i] = c.AppliedDraft
		} else {
			drafts = append(drafts, c.AppliedDraft)
		}
	}
	return ledger.Applied{Drafts: drafts}
}

// rollBack takes back the writes of an apply that did not finish. It may be cut short and repeated.
func (f *Folder) rollBack(ctx context.Context, work *Work) error {
	for _, file := range work.record.Writing {
		if err := f.restore(file); err != nil {
			return err
		}
	}
	return work.save(ctx, ledger.Applied{Drafts: work.record.Drafts})
}
