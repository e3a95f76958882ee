package engine

import (
	"context"
	"fmt"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/prompt"
	"github.com/redraft/redraft/tasks"
)

// brief gathers the job's task and every text that its stage reads. Most came with the delivery.
func (c *claim) brief(ctx context.Context) (brief prompt.Brief, err error) {
	plan, err := c.ledger.Plan(ctx, c.id.Batch)
	if err != nil {
		return brief, err
	}
	keys := []string{plan.InputKey(c.id.N)}
	for _, text := range consumed(c.job) {
		keys = append(keys, text.Key)
	}
	if !c.holdsDraft() {
		delete(c.texts, c.job.LastWhole().Draft.Key)
	}
	if err := c.ledger.Fetch(ctx, c.id.Batch, c.texts, keys...); err != nil {
		return brief, err
	}
	if !c.holdsDraft() {
		return brief, errDraftReplaced
	}
	for _, text := range consumed(c.job) {
		if len(c.texts[text.Key]) < text.To {
			return brief, fmt.Errorf("%w: %s is cut short", ledger.ErrDamaged, text.Key)
		}
	}
	var row tasks.Row
	if brief.Spec, row, err = plan.Task(c.id.N, c.texts); err != nil || c.job.Stage == tasks.StageCheck {
		return brief, err
	}
	for _, input := range c.job.Inputs {
		name := plan.StepName(input.Step, row)
		brief.Inputs = append(brief.Inputs, prompt.Document{Name: name, Text: c.texts.Of(input.Draft), Rejected: input.Rejected})
	}
	for _, feedback := range c.job.Instructions() {
		brief.Instructions = append(brief.Instructions, c.texts.Of(feedback))
	}
	for _, path := range brief.ContextFiles {
		key := ledger.ContextKey(path)
		if err := c.ledger.Fetch(ctx, c.id.Batch, c.texts, key); err != nil {
			return brief, err
		}
		brief.Context = append(brief.Context, prompt.Document{Name: path, Text: c.texts[key]})
	}
	return brief, nil
}

var errDraftReplaced = fmt.Errorf("%w: the draft is not the one that the job names", ledger.ErrDamaged)

// holdsDraft reports whether the job's last whole draft is in hand. The first release stores drafts under
// keys that do not follow from their text, so after lost writes a copy may be of another draft.
func (c *claim) holdsDraft() bool {
	last := c.job.LastWhole()
	return last == nil || len(c.texts[last.Draft.Key]) >= last.Draft.To && loop.Digest(c.texts.Of(last.Draft)) == last.Digest
}

// setback says why the job is being drafted again, or nil if this is its first attempt. A reply that
// was not whole does not displace the draft and the feedback before it.
func (c *claim) setback() *prompt.Setback {
	if c.job.Newest() == nil {
		return nil
	}
	s := &prompt.Setback{Flaw: c.job.Newest().Flaw}
	last := c.job.LastWhole()
	if last == nil {
		return s
	}
	s.Draft, s.Repeat = c.texts.Of(last.Draft), last.RepeatOf != 0
	switch {
	case last.Person != nil:
		s.ByPerson = true
	case last.Verdict != nil:
		s.Feedback, s.Improved = c.texts.Of(last.Verdict.Feedback), c.texts.Of(last.Verdict.Improved)
	case last.Check != nil:
		s.CheckOutput = new(last.Check.Summary(c.texts.Of(last.Check.Output)))
	}
	return s
}
