package reuse

import (
	"context"
	"slices"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
)

// A copier stages the results of old jobs, a page at a time.
type copier struct {
	from    *source
	to      *ledger.Staging
	pending []pendingCopy
}

type pendingCopy struct {
	name string
	job  fingerprint
	old  *entry
}

func (c *copier) add(ctx context.Context, name string, job fingerprint, old *entry) error {
	if c.pending = append(c.pending, pendingCopy{name, job, old}); len(c.pending) < pageJobs {
		return nil
	}
	return c.flush(ctx)
}

func (c *copier) flush(ctx context.Context) error {
	var jobs []int
	for _, p := range c.pending {
		jobs = append(jobs, int(p.old.n))
	}
	t, err := c.from.ledger.Read(ctx, c.from.id, ledger.Want{Jobs: jobs})
	if err != nil {
		return err
	}
	for len(c.pending) > 0 {
		if err := c.copySome(ctx, t); err != nil {
			return err
		}
	}
	// Fail if the old batch was deleted meanwhile. Its missing texts would otherwise look like damage, and their jobs
	// would be paid for again.
	_, err = c.from.ledger.Read(ctx, c.from.id, ledger.Want{})
	return err
}

// copySome stages as many of the pending results as fit in a page of text. It leaves out those that are
// damaged or have been run again.
func (c *copier) copySome(ctx context.Context, t *ledger.Txn) error {
	candidates := map[string]candidate{}
	var keys []string
	for size := 0; len(c.pending) > 0 && size < pageBytes; c.pending = c.pending[1:] {
		p := c.pending[0]
		job := t.Job(int(p.old.n))
		if !job.State.Succeeded() || job.Epoch != int(p.old.epoch) {
			continue
		}
		result := job.Result(ledger.JobID{Batch: t.ID, N: int(p.old.n)}.String())
		if job.Unreviewed() {
			result = result.Unjudged()
		}
		candidates[p.name] = candidate{Job: p.job, Offer: &offer{Request: p.old.request, Judging: p.old.Judging, Result: result, Models: p.old.modelsUsed.Value()}}
		for _, text := range result.Texts() {
			keys, size = append(keys, text.Key), size+text.To
		}
	}
	texts := loop.Texts{}
	if err := c.from.ledger.FetchPresent(ctx, t.ID, texts, keys...); err != nil {
		return err
	}
	// Texts keep their keys. The new batch's own keys follow from their content, so it never overwrites one with another text.
	for name, text := range texts {
		if err := c.to.Put(ctx, name, []byte(text)); err != nil {
			return err
		}
	}
	for name, s := range candidates {
		if slices.ContainsFunc(s.Offer.Result.Texts(), func(text loop.Text) bool { return len(texts[text.Key]) < text.To }) {
			continue
		}
		if err := putCandidate(ctx, c.to, name, s); err != nil {
			return err
		}
	}
	return nil
}
