package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/pipeline"
	"github.com/redraft/redraft/tasks"
)

// A Plan is what all units of a batch have in common. It never changes.
//
// A unit's own input is a row where the plan has Rows, a whole task where it has no Templates, and
// nothing for a pipeline that runs once.
type Plan struct {
	Templates []tasks.Spec `json:"templates,omitempty"`
	Pipeline  bool         `json:"pipeline,omitempty"`
	Rows      bool         `json:"rows,omitempty"`
	Workspace *Workspace   `json:"workspace,omitempty"`
	// RowContext says that rows choose context files or attachments, so each input is a [RowWithContext].
	RowContext bool `json:"row_context,omitempty"`

	graph *pipeline.Graph
}

// A RowWithContext is a row, with the plain names of the context files and attachments of each of its jobs.
type RowWithContext struct {
	Row          tasks.Row  `json:"row"`
	ContextFiles [][]string `json:"context_files"`
	// Attachments is left out if no task of the plan has any.
	Attachments [][]string `json:"attachments,omitempty"`
}

// A Workspace is the project that a batch works on.
type Workspace struct {
	// Dir is its absolute path on the submitter's host.
	Dir string `json:"dir"`
	// Tree is the id of the project as it was submitted.
	Tree       string `json:"tree"`
	FinalCheck string `json:"final_check,omitempty"`
}

// NewPlan checks the graph of a pipeline.
func NewPlan(templates []tasks.Spec, isPipeline, rows bool) (*Plan, error) {
	plan := &Plan{Templates: templates, Pipeline: isPipeline, Rows: rows}
	return plan, plan.connect()
}

// connect builds the graph. Tasks that are no pipeline are steps that wait for nothing.
func (p *Plan) connect() (err error) {
	steps := p.Templates
	if !p.Pipeline {
		steps = make([]tasks.Spec, p.Width())
		for i := range steps {
			steps[i].Needs = []string{}
		}
	}
	p.graph, err = pipeline.New(steps)
	return err
}

// Graph says how the jobs of one unit wait for each other.
func (p *Plan) Graph() *pipeline.Graph { return p.graph }

// Before returns, in order, the steps that a step waits for, directly or not.
func (p *Plan) Before(step int) []int {
	waitsFor := map[int]bool{step: true}
	var before []int
	for i := step; i >= 0; i-- {
		if !waitsFor[i] {
			continue
		}
		for _, earlier := range p.graph.After(i) {
			waitsFor[earlier] = true
		}
		before = append(before, i)
	}
	slices.Reverse(before)
	return before[:len(before)-1]
}

// Width is the number of jobs in a unit.
func (p *Plan) Width() int { return max(len(p.Templates), 1) }

// InputKey names the text that holds the input of job n's unit, or nothing if there is none.
func (p *Plan) InputKey(n int) string {
	if len(p.Templates) > 0 && !p.Rows {
		return ""
	}
	return inputKey((n - 1) / p.Width())
}

const inputPrefix = "input/"

func inputKey(unit int) string { return inputPrefix + strconv.Itoa(unit) }

// Template returns job n's task before any row is filled in.
func (p *Plan) Template(n int, texts loop.Texts) (template tasks.Spec, err error) {
	if len(p.Templates) > 0 {
		return p.Templates[(n-1)%p.Width()], nil
	}
	if template, err = decodeTask(texts[p.InputKey(n)], texts); err != nil {
		err = fmt.Errorf("%w: %s: %w", ErrDamaged, p.InputKey(n), err)
	}
	return template, err
}

// Task returns job n's task, named and filled in, and its row if it has one.
func (p *Plan) Task(n int, texts loop.Texts) (task tasks.Spec, row tasks.Row, err error) {
	if task, err = p.Template(n, texts); err != nil {
		return task, nil, err
	}
	if p.Rows {
		if row, err = p.row(n, texts, &task); err != nil {
			return task, nil, err
		}
		if task, err = spec.Render(task, row); err != nil {
			return task, nil, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
	}
	task.Name = p.JobName(n, task, row)
	return task, row, nil
}

// row returns job n's row, and gives task the files that the row chose.
func (p *Plan) row(n int, texts loop.Texts, task *tasks.Spec) (tasks.Row, error) {
	var input RowWithContext
	if !p.RowContext {
		err := decodeInput(p.InputKey(n), texts, &input.Row)
		return input.Row, err
	}
	if err := decodeInput(p.InputKey(n), texts, &input); err != nil {
		return nil, err
	}
	if len(input.ContextFiles) != p.Width() {
		return nil, fmt.Errorf("%w: %s lacks context files", ErrDamaged, p.InputKey(n))
	}
	task.ContextFiles = input.ContextFiles[(n-1)%p.Width()]
	if len(task.Attachments) == 0 {
		return input.Row, nil
	}
	if len(input.Attachments) != p.Width() {
		return nil, fmt.Errorf("%w: %s lacks attachments", ErrDamaged, p.InputKey(n))
	}
	task.Attachments = input.Attachments[(n-1)%p.Width()]
	return input.Row, nil
}

// JobName names job n, given its filled-in task.
func (p *Plan) JobName(n int, task tasks.Spec, row tasks.Row) string {
	if p.Pipeline {
		return p.StepName((n-1)%p.Width(), row)
	}
	return cmp.Or(task.Name, "Task "+strconv.Itoa(n))
}

// StepName names a step, counted from 0, for a row. With no row, placeholders stay.
func (p *Plan) StepName(step int, row tasks.Row) string {
	named := tasks.Spec{Name: p.Templates[step].Name}
	if row != nil {
		if filled, err := spec.Render(named, row); err == nil {
			named = filled
		}
	}
	return cmp.Or(named.Name, "Step "+strconv.Itoa(step+1))
}

// StepNames names the steps that a job's inputs come from.
func (p *Plan) StepNames(inputs []loop.Input, row tasks.Row) []string {
	names := make([]string, len(inputs))
	for i, input := range inputs {
		names[i] = p.StepName(input.Step, row)
	}
	return names
}

func decodeInput[T any](key string, texts loop.Texts, into *T) error {
	if err := json.Unmarshal([]byte(texts[key]), into); err != nil {
		return fmt.Errorf("%w: %s: %w", ErrDamaged, key, err)
	}
	return nil
}

// Plan returns a batch's plan, which the caller must not change.
func (l *Ledger) Plan(ctx context.Context, batch string) (*Plan, error) {
	return l.plans.get(ctx, planKey(batch), l.loadPlan)
}

func (l *Ledger) loadPlan(ctx context.Context, key store.Key) (none sized[*Plan], err error) {
	record, _, err := l.get(ctx, key)
	if err != nil {
		return none, err
	}
	if !record.Exists() {
		return none, unknownBatch(key.Space)
	}
	plan := &Plan{}
	stored := storedPlan{Plan: plan}
	if err := decode(key, record, &stored); err != nil {
		return none, err
	}
	added, err := stored.expand()
	if err == nil {
		err = plan.connect()
	}
	if err != nil {
		return none, fmt.Errorf("%w: the plan of %s: %w", ErrDamaged, key.Space, err)
	}
	return sized[*Plan]{plan, len(record.Value) + added}, nil
}
