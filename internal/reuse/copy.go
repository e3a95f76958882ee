package reuse

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
)

// A slot is what the new batch stores for one of its jobs, or for a spare: a result that is paired with
// no job, but that a step may turn out to match. Its JSON is stored, so fields may only be added.
type slot struct {
	// Job is the new job's fingerprint. A spare has none.
	Job   fingerprint `json:"job,omitzero"`
	Offer *offer      `json:"offer,omitempty"`
}

// An offer is an old job's result, with the terms on which it holds.
type offer struct {
	Request key         `json:"request"`
	Judging key         `json:"judging"`
	Result  loop.Result `json:"result"`
	// Makers are kept for a batch that reuses this one in turn.
	Makers makers `json:"makers,omitzero"`
}

func slotName(n int) string               { return fmt.Sprintf("reuse/%d", n) }
func spareName(request key, i int) string { return fmt.Sprintf("spare/%x/%d", request, i) }

// takenName names the count of a request's spares that jobs have taken.
func takenName(request key) string { return fmt.Sprintf("spare/%x/taken", request) }

func putSlot(ctx context.Context, to *ledger.Staging, name string, s slot) error {
	encoded, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return to.Put(ctx, name, encoded)
}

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
	// Texts that a delete took away meanwhile must not pass for damage, and be paid for again.
	_, err = c.from.ledger.Read(ctx, c.from.id, ledger.Want{})
	return err
}

// copySome stages as many of the pending results as fit in a page of text. It leaves out those that are
// damaged or have been run again.
func (c *copier) copySome(ctx context.Context, t *ledger.Txn) error {
	slots := map[string]slot{}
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
		slots[p.name] = slot{Job: p.job, Offer: &offer{Request: p.old.request, Judging: p.old.Judging, Result: result, Makers: p.old.makers.Value()}}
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
	for name, s := range slots {
		if slices.ContainsFunc(s.Offer.Result.Texts(), func(text loop.Text) bool { return len(texts[text.Key]) < text.To }) {
			continue
		}
		if err := putSlot(ctx, c.to, name, s); err != nil {
			return err
		}
	}
	return nil
}
