package reuse

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/stage"
	"github.com/redraft/redraft/internal/tree"
	"github.com/redraft/redraft/tasks"
)

// probedJobs is how far [Matcher.Count] reads into a batch in which it finds nothing.
const probedJobs = 1000

// A Matcher is shown a new batch as it is submitted, and then pairs its jobs with those of an old one.
// It keeps a few keys for each job, and no text.
type Matcher struct {
	ledger *ledger.Ledger
	plan   *ledger.Plan
	tree   *tree.Tree
	models Models
	files  map[string]key
	jobs   []fingerprint
	// writes says of each step whether its drafts are changes to files.
	writes []bool
}

// NewMatcher takes the plan of the new batch, and its workspace or nil.
func NewMatcher(l *ledger.Ledger, plan *ledger.Plan, workspace *tree.Tree, models Models) *Matcher {
	return &Matcher{ledger: l, plan: plan, tree: workspace, models: models, files: map[string]key{}, writes: make([]bool, plan.Width())}
}

// AddText takes a text of the submission. A file must come before the first task that names it.
func (m *Matcher) AddText(name string, text []byte) {
	if loop.IsShared(name) {
		m.files[name] = keyOf(text)
	}
}

// AddUnit takes the filled-in tasks of the next unit.
func (m *Matcher) AddUnit(unit []tasks.Spec) {
	for step, task := range unit {
		m.writes[step] = len(stage.Writable(task, m.tree != nil)) > 0
		f := fingerprintOf(task, m.files).withWorkspace(m.tree, task)
		f.Task = f.Task.with(m.models(tasks.StageGenerate, task.Model), task.EscalateTo)
		if *task.Review {
			f.Judging = f.Judging.with(m.models(tasks.StageReview, task.Reviewer))
		}
		m.jobs = append(m.jobs, f)
	}
}

// Count says how many jobs would take over a draft of the old batch. It returns 0 if none of that
// batch's first jobs is of use, so that it costs little beside an unrelated batch.
func (m *Matcher) Count(ctx context.Context, old string) (jobs int, err error) {
	_, x, err := m.indexOld(ctx, old, probedJobs)
	for _, e := range m.pair(x) {
		if e != nil {
			jobs++
		}
	}
	return jobs, err
}

// A Saving counts the jobs that would take over a draft, and those of them that would not be judged again.
type Saving struct{ Drafts, Results int }

// Savings says, for each step, what [Matcher.CopyResults] would save, and fails as that does. It leaves out the steps
// that match only if an earlier one is drafted anew and comes out the same.
func (m *Matcher) Savings(ctx context.Context, old string) ([]Saving, error) {
	_, x, err := m.indexOld(ctx, old, math.MaxInt)
	savings := make([]Saving, m.plan.Width())
	for i, e := range m.pair(x) {
		if e == nil {
			continue
		}
		step := &savings[i%len(savings)]
		if step.Drafts++; e.Judging == m.jobs[i].Judging && !e.unreviewed {
			step.Results++
		}
	}
	return savings, err
}

// CopyResults copies into the new batch each result of the old one that a job may take over. If the old batch
// is unknown or unfinished, the error is marked invalid.
func (m *Matcher) CopyResults(ctx context.Context, old string, to *ledger.Staging) error {
	from, x, err := m.indexOld(ctx, old, math.MaxInt)
	if err != nil {
		return err
	}
	c, writers := copier{from: from, to: to}, m.writers()
	unforeseen := map[key]bool{} // The tasks of the steps whose inputs cannot be foreseen.
	for i, e := range m.pair(x) {
		switch job, step := m.jobs[i], i%m.plan.Width(); {
		case e != nil:
			err = c.add(ctx, candidateName(i+1), job, e)
		case len(m.plan.Graph().Inputs(step)) > 0 || len(writers[step]) > 0:
			unforeseen[job.Task] = true
			err = putCandidate(ctx, to, candidateName(i+1), candidate{Job: job})
		}
		if err != nil {
			return err
		}
	}
	spares := map[key]int{}
	for i := range x {
		if e := &x[i]; e.skip == 0 && unforeseen[e.Task] {
			if err := c.add(ctx, spareName(e.request, spares[e.request]), fingerprint{}, e); err != nil {
				return err
			}
			spares[e.request]++
		}
	}
	return c.flush(ctx)
}

func (m *Matcher) indexOld(ctx context.Context, old string, giveUpAfter int) (*source, index, error) {
	t, err := m.ledger.Read(ctx, old, ledger.Want{Counters: true})
	switch {
	case errors.Is(err, fault.ErrNotFound):
		return nil, nil, fault.Invalidf("reuse: there is no batch %s; \"redraft list\" shows those in this store", old)
	case err != nil:
		return nil, nil, err
	case !t.Counters.Finished(&t.Batch):
		return nil, nil, fault.Invalidf("reuse: batch %s is not finished; finish it with \"redraft resume %[1]s\", "+
			"or keep what it has with \"redraft cancel %[1]s\"", old)
	}
	if err := t.RequireFeatures(); err != nil {
		return nil, nil, err
	}
	from := &source{ledger: m.ledger, id: old, batch: t.Batch, files: map[string]key{}, models: m.models, wanted: wantedKeys{}}
	if from.plan, err = m.ledger.Plan(ctx, old); err != nil {
		return nil, nil, err
	}
	if workspace := from.plan.Workspace; workspace != nil {
		if from.tree, err = m.ledger.Tree(ctx, old, workspace.Tree); err != nil {
			return nil, nil, err
		}
	}
	for _, job := range m.jobs {
		from.wanted.add(job)
	}
	x, err := from.index(ctx, giveUpAfter)
	from.wanted = nil // It is large, and of no more use.
	return from, x, err
}

// pair returns the old job, or nil, for each new one. It assumes that a paired step keeps its old output.
func (m *Matcher) pair(x index) []*entry {
	pairs, writers := make([]*entry, len(m.jobs)), m.writers()
	for i, job := range m.jobs {
		step := i % m.plan.Width()
		needed := m.plan.Graph().Inputs(step)
		var inputs, layers []key
		for _, earlier := range needed {
			if e := pairs[i-step+earlier]; e != nil {
				inputs = append(inputs, e.output)
			}
		}
		for _, earlier := range writers[step] {
			if e := pairs[i-step+earlier]; e != nil {
				layers = append(layers, e.changes)
			}
		}
		if len(inputs) == len(needed) && len(layers) == len(writers[step]) {
			pairs[i] = x.take(requestKey(job.Task, inputs, layers), job.Judging)
		}
	}
	return pairs
}

// writers lists, for each step, the earlier steps whose changes to files it starts from.
func (m *Matcher) writers() [][]int {
	writers := make([][]int, m.plan.Width())
	for step := range writers {
		writers[step] = slices.DeleteFunc(m.plan.Before(step), func(earlier int) bool { return !m.writes[earlier] })
	}
	return writers
}
