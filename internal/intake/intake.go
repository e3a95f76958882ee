// Package intake turns a submission into the plan and the units of a batch, and checks each on the
// way. It holds one unit in memory at a time, and stores nothing.
package intake

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"unicode/utf8"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

const (
	maxLabelBytes = 256
	maxBudgetUSD  = 1e9
)

// An Intake is a submission whose outline is valid.
type Intake struct {
	Plan *ledger.Plan

	submission tasks.Submission
}

// A Unit is one task, or all the tasks or steps for one row.
type Unit struct {
	// First is the number of its first job.
	First int
	// Tasks are resolved and filled in.
	Tasks []tasks.Spec
	Row   tasks.Row
}

// New checks all of a submission but its streams. Every error of this package is marked invalid.
func New(s tasks.Submission) (*Intake, error) {
	if err := checkOutline(s); err != nil {
		return nil, fault.Invalid(err)
	}
	templates, validate, what := s.Steps, spec.Validate, "step"
	if len(s.Steps) == 0 && s.Rows != nil {
		templates, validate, what = s.Tasks, spec.ValidateTask, "task"
	}
	if len(templates) > spec.MaxSteps {
		return nil, fault.Invalidf("there are %d %ss, and the limit is %d", len(templates), what, spec.MaxSteps)
	}
	resolved := make([]tasks.Spec, len(templates))
	total := 0
	for i, template := range templates {
		size, err := spec.Footprint(template)
		if s.Rows == nil { // With rows, only the filled-in task can be judged.
			err = cmp.Or(validate(template), err)
		}
		if total += size; err == nil && total > spec.MaxTemplateBytes {
			err = fmt.Errorf("takes the %ss past their limit of %d MiB in all; put shared text in context_files, which are stored once", what, spec.MaxTemplateBytes>>20)
		}
		if err != nil {
			return nil, fault.Invalidf("%s %d: %w", what, i+1, err)
		}
		resolved[i] = spec.Resolve(template)
	}
	plan, err := ledger.NewPlan(resolved, len(s.Steps) > 0, s.Rows != nil)
	return &Intake{Plan: plan, submission: s}, fault.Invalid(err)
}

func checkOutline(s tasks.Submission) error {
	sources := 0
	for _, given := range []bool{len(s.Tasks) > 0, s.Stream != nil, len(s.Steps) > 0} {
		if given {
			sources++
		}
	}
	switch {
	case sources == 0:
		return errNoTasks
	case sources > 1:
		return errors.New("give one of Tasks, Stream and Steps, not several")
	case s.Stream != nil && s.Rows != nil:
		return errors.New("rows repeat Tasks or Steps, not a Stream")
	case s.MaxWorkers < 0:
		return errors.New("max_workers cannot be negative; leave it out to follow the live processes")
	case len(s.Key) > maxLabelBytes || len(s.Name) > maxLabelBytes:
		return fmt.Errorf("a batch's key and name may have %d bytes at most", maxLabelBytes)
	case !utf8.ValidString(s.Key):
		return errors.New("a batch's key must be UTF-8 text")
	}
	return CheckBudget(s.Budget)
}

// CheckBudget accepts an amount in dollars, or zero for none.
func CheckBudget(usd float64) error {
	if math.IsNaN(usd) || usd < 0 || usd > 0 && usd < 1e-9 || usd > maxBudgetUSD {
		return fault.Invalidf("%v is no budget; give an amount in dollars, such as 5 or 0.50", usd)
	}
	return nil
}

var errNoTasks = errors.New("there are no tasks or rows to submit")

// Units yields the units in order, and stops at the first error.
func (in *Intake) Units() iter.Seq2[Unit, error] {
	return func(yield func(Unit, error) bool) {
		jobs := 0
		for unit, err := range in.source() {
			unit.First = jobs + 1
			if jobs += in.Plan.Width(); err == nil && jobs > spec.MaxJobs {
				err = fmt.Errorf("a batch may have %d jobs at most; split the input", spec.MaxJobs)
			}
			if !yield(unit, fault.Invalid(err)) || err != nil {
				return
			}
		}
		if jobs == 0 {
			yield(Unit{}, fault.Invalid(errNoTasks))
		}
	}
}

func (in *Intake) source() iter.Seq2[Unit, error] {
	switch s := in.submission; {
	case s.Rows != nil:
		return units(s.Rows, "row", in.fill)
	case s.Stream != nil:
		return units(s.Stream, "task", single)
	case len(s.Tasks) > 0:
		return units(values(s.Tasks...), "task", single)
	default:
		return values(Unit{Tasks: in.Plan.Templates})
	}
}

func single(task tasks.Spec) (Unit, error) {
	return Unit{Tasks: []tasks.Spec{spec.Resolve(task)}}, spec.ValidateTask(task)
}

func (in *Intake) fill(row tasks.Row) (Unit, error) {
	validate := spec.ValidateTask
	if in.Plan.Pipeline {
		validate = spec.Validate
	}
	unit, size := Unit{Row: row}, 0
	for _, template := range in.Plan.Templates {
		task, err := spec.Render(template, row)
		if err == nil {
			err = validate(task)
		}
		if err != nil {
			return unit, err
		}
		if size += spec.Size(task); size > spec.MaxTemplateBytes {
			return unit, spec.ErrRowExpands
		}
		unit.Tasks = append(unit.Tasks, task)
	}
	return unit, nil
}

// units converts each item, and says which one an error is about.
func units[T any](items iter.Seq2[T, error], what string, convert func(T) (Unit, error)) iter.Seq2[Unit, error] {
	return func(yield func(Unit, error) bool) {
		n := 0
		for item, err := range items {
			var unit Unit
			if n++; err == nil {
				if unit, err = convert(item); err != nil {
					err = fmt.Errorf("%s %d: %w", what, n, err)
				}
			}
			if !yield(unit, err) {
				return
			}
		}
	}
}

func values[T any](items ...T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}
