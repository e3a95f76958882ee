package engine

import (
	"context"

	"github.com/redraft/redraft/internal/ledger"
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
	if err := c.ledger.Fetch(ctx, c.id.Batch, c.texts, keys...); err != nil {
		return brief, err
	}
	var row tasks.Row
	if brief.Spec, row, err = plan.Task(c.id.N, c.texts); err != nil || c.job.Stage == tasks.StageCheck {
		return brief, err
	}
	for _, input := range c.job.Inputs {
		name := plan.StepName(input.Step, row)
		brief.Inputs = append(brief.Inputs, prompt.Document{Name: name, Text: c.texts.Of(input.Draft), Rejected: input.Rejected})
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
		s.Feedback, s.ByPerson = c.texts.Of(last.Person.Feedback), true
	case last.Verdict != nil:
		s.Feedback, s.Improved = c.texts.Of(last.Verdict.Feedback), c.texts.Of(last.Verdict.Improved)
	case last.Check != nil:
		s.CheckOutput = new(last.Check.Summary(c.texts.Of(last.Check.Output)))
	}
	return s
}
