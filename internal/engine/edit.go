package engine

import (
	"context"
	"strings"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/stage"
	"github.com/redraft/redraft/tasks"
)

// Edit approves a held or rejected job with a person's text, unless it has another draft than was seen.
func (e *Engine) Edit(ctx context.Context, id ledger.JobID, seen Seen, text string) error {
	switch {
	case len(text) > model.MaxReplyBytes:
		return fault.Invalidf("the text is over 4 MiB, the most that a draft may hold; shorten it")
	case strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")) == "":
		return fault.Invalidf("the text is empty; to drop the job, run: redraft cancel %s", id)
	}
	if err := seen.validate(); err != nil {
		return err
	}
	return e.changeJob(ctx, id, func(t *ledger.Txn, job *loop.Job) error {
		input, err := e.loadForEdit(ctx, t, id)
		if err != nil {
			return err
		}
		if err := seen.requireNewest(id, job); err != nil {
			return err
		}
		edit, texts := stage.ReadEdit(input, text)
		if job.State == tasks.Rejected {
			if err := e.redoAfter(ctx, t, id.N); err != nil {
				return err
			}
		}
		job.Edit(edit, t.Now)
		t.PutTexts(texts)
		return nil
	})
}

// Editable returns the text that a person starts an edit from, and the draft that it stands for.
func (e *Engine) Editable(ctx context.Context, id ledger.JobID) (string, Seen, error) {
	t, err := e.ledger.Read(ctx, id.Batch, ledger.Want{Jobs: []int{id.N}})
	if err != nil {
		return "", Seen{}, err
	}
	input, err := e.loadForEdit(ctx, t, id)
	if err != nil {
		return "", Seen{}, err
	}
	newest := input.Job.Newest()
	if err := e.ledger.Fetch(ctx, id.Batch, input.Texts, newest.Draft.Key); err != nil {
		return "", Seen{}, err
	}
	return stage.Editable(input), Seen{Attempt: len(input.Job.History), Digest: newest.Digest}, nil
}

// loadForEdit returns what a worker's next draft would be made from, or says why the job takes no edit.
func (e *Engine) loadForEdit(ctx context.Context, t *ledger.Txn, id ledger.JobID) (stage.Input, error) {
	job := *t.Job(id.N)
	switch {
	case t.Batch.Cancelled:
		return stage.Input{}, fault.Conflictf("job %s belongs to a cancelled batch", id)
	case job.State != tasks.Held && job.State != tasks.Rejected:
		return stage.Input{}, fault.Conflictf("job %s is %s; only a held or rejected job takes a person's text", id, job.State)
	case job.Rules.Check: // The first release would end the job rejected if the check failed.
		if err := t.RequireUpgradedFleet(ctx, "an edit that has a check"); err != nil {
			return stage.Input{}, err
		}
	}
	job.Stage = tasks.StageGenerate
	return (&execution{id: id, job: &job, texts: loop.Texts{}, ledger: e.ledger}).load(ctx)
}
