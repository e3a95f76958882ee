package apply

import (
	"context"
	"fmt"
	"slices"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
)

// A Change is what one draft of one job does to the project.
type Change struct {
	ledger.AppliedDraft
	Files change.Set
	// builtOn are the earlier steps that must be in the folder first. Where Changes is zero, any draft will do.
	builtOn []ledger.AppliedDraft
	// update leads from the job's earlier draft, which is in the folder, to this one.
	update change.Set
}

// Work is what a batch has for one folder.
type Work struct {
	// Unfinished counts the jobs that have not ended, and Unsuccessful those that ended with no result to apply.
	Unfinished, Unsuccessful int

	// changes are those of the approved and completed jobs, in order. earlier are those that went into the folder
	// before, as record lists them.
	changes, earlier []Change
	record           ledger.Applied
	put              func(context.Context, ledger.Applied) error
}

func (w *Work) save(ctx context.Context, record ledger.Applied) error {
	w.record = record
	return w.put(ctx, record)
}

const jobsPerRead = 200

// Load reads the changes of a batch, or of one job, and the record of what has gone into the folder.
func (f *Folder) Load(ctx context.Context, l *ledger.Ledger, id ledger.JobID) (*Work, error) {
	t, err := l.Read(ctx, id.Batch, ledger.Want{})
	if err != nil {
		return nil, err
	}
	w := &Work{put: func(ctx context.Context, record ledger.Applied) error {
		return l.PutApplied(ctx, id.Batch, f.Dir, record)
	}}
	if w.record, err = l.Applied(ctx, id.Batch, f.Dir); err != nil {
		return nil, err
	}
	for _, draft := range w.record.Drafts {
		w.earlier = append(w.earlier, Change{AppliedDraft: draft})
	}
	numbers := []int{id.N}
	if id.N == 0 {
		numbers = make([]int, t.Batch.Total())
		for i := range numbers {
			numbers[i] = i + 1
		}
	}
	for page := range slices.Chunk(numbers, jobsPerRead) {
		if t, err = l.Read(ctx, id.Batch, ledger.Want{Jobs: page}); err != nil {
			return nil, err
		}
		for _, n := range page {
			switch state := t.State(n); {
			case !state.Ended():
				w.Unfinished++
			case !state.Succeeded():
				w.Unsuccessful++
			case t.Job(n).Best().Changes != loop.Text{}:
				w.changes = append(w.changes, changeOf(n, t.Job(n), t.Batch.UnitOf(n)*t.Batch.Width+1))
			}
		}
	}
	texts := loop.Texts{}
	if err := fetchFiles(ctx, l, id.Batch, texts, w.earlier); err != nil {
		return nil, err
	}
	return w, fetchFiles(ctx, l, id.Batch, texts, w.changes)
}

// changeOf describes job n, whose unit begins with the job first.
func changeOf(n int, job *loop.Job, first int) Change {
	c := Change{AppliedDraft: ledger.AppliedDraft{Job: n, Changes: job.Best().Changes}}
	if job.Rebase != nil {
		c.Tree = job.Rebase.Tree
		for _, step := range job.Rebase.Applied {
			c.builtOn = append(c.builtOn, ledger.AppliedDraft{Job: first + step})
		}
	}
	for _, layer := range job.Layers {
		if layer.Changes.To-layer.Changes.From > len(change.Set{}.Encode()) { // Nothing is built on a step that changed nothing.
			c.builtOn = append(c.builtOn, ledger.AppliedDraft{Job: first + layer.Step, Changes: layer.Changes})
		}
	}
	return c
}

func fetchFiles(ctx context.Context, l *ledger.Ledger, batch string, texts loop.Texts, changes []Change) error {
	for page := range slices.Chunk(changes, jobsPerRead) {
		var keys []string
		for _, c := range page {
			keys = append(keys, c.Changes.Key)
		}
		err := l.Fetch(ctx, batch, texts, keys...)
		if err != nil {
			return err
		}
		for i, c := range page {
			if page[i].Files, err = change.Decode(texts.Of(c.Changes)); err != nil {
				return fmt.Errorf("%w: the changes of job %d: %w", ledger.ErrDamaged, c.Job, err)
			}
		}
	}
	return nil
}
