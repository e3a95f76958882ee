package submit

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"unicode/utf8"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/taskpath"
	"github.com/redraft/redraft/tasks"
)

const (
	maxNameBytes = 256
)

// An input is a submission whose outline is valid.
type input struct {
	Plan *ledger.Plan

	submission tasks.Submission
	workspace  workspace
	folder     *taskpath.Folder
	// rowPaths is set once the batch is known to need [spec.RowPaths].
	rowPaths bool
	// attached has the attachments that have been read so far, by name.
	attached map[string]Attached
}

// A unit is one task, or all the tasks or steps for one row.
type unit struct {
	// First is the number of its first job.
	First int
	// Tasks are resolved and filled in.
	Tasks []tasks.Spec
	Row   tasks.Row
}

// newInput checks all of a submission but its streams. Its errors, and those of units, are marked invalid.
func newInput(s tasks.Submission) (*input, error) {
	if err := checkOutline(s); err != nil {
		return nil, fault.Invalid(err)
	}
	folder := taskpath.Of(s)
	if s.Each != "" {
		s.Rows = fileRows(folder, s.Rows)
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
	in := &input{Plan: plan, submission: s, folder: folder, attached: map[string]Attached{}}
	return in, fault.Invalid(cmp.Or(err, in.planPaths()))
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
	case s.Stream != nil && (s.Rows != nil || s.Each != ""):
		return errors.New("rows repeat Tasks or Steps, not a Stream")
	case s.FinalCheck != "" && s.Workspace == "":
		return errors.New("final_check runs in a copy of the project, so it needs a workspace; add --workspace DIR")
	case s.MaxWorkers < 0:
		return errors.New("max_workers cannot be negative; leave it out to follow the live processes")
	case len(s.Key) > maxNameBytes || len(s.Name) > maxNameBytes:
		return fmt.Errorf("a batch's key and name may have %d bytes at most", maxNameBytes)
	case !utf8.ValidString(s.Key):
		return errors.New("a batch's key must be UTF-8 text")
	}
	return cmp.Or(spec.CheckBudget(s.Budget), spec.ValidateBatch(s))
}

var errNoTasks = errors.New("there are no tasks or rows to submit")

// units yields the units in order, and stops at the first error.
func (in *input) units() iter.Seq2[unit, error] {
	return func(yield func(unit, error) bool) {
		jobs := 0
		for u, err := range in.source() {
			u.First = jobs + 1
			if jobs += in.Plan.Width(); err == nil && jobs > spec.MaxJobs {
				err = fmt.Errorf("a batch may have %d jobs at most; split the input", spec.MaxJobs)
			}
			if !yield(u, fault.Invalid(err)) || err != nil {
				return
			}
		}
		if jobs == 0 {
			yield(unit{}, fault.Invalid(errNoTasks))
		}
	}
}

func (in *input) source() iter.Seq2[unit, error] {
	switch s := in.submission; {
	case s.Rows != nil:
		return convertEach(s.Rows, "row", in.fill)
	case s.Stream != nil:
		return convertEach(s.Stream, "task", in.single)
	case len(s.Tasks) > 0:
		return convertEach(values(s.Tasks...), "task", in.single)
	default:
		return values(unit{Tasks: in.Plan.Templates})
	}
}

func (in *input) single(task tasks.Spec) (_ unit, err error) {
	if err = spec.ValidateTask(task); err == nil {
		err = in.findFiles(&task, task, nil)
	}
	return unit{Tasks: []tasks.Spec{spec.Resolve(task)}}, err
}

func (in *input) fill(row tasks.Row) (unit, error) {
	validate := spec.ValidateTask
	if in.Plan.Pipeline {
		validate = spec.Validate
	}
	u, size := unit{Row: row}, 0
	for _, template := range in.Plan.Templates {
		task, err := spec.Render(template, row)
		if err == nil {
			err = cmp.Or(validate(task), in.fillPaths(&task, template, row))
		}
		if err != nil {
			return u, err
		}
		if size += spec.Size(task); size > spec.MaxTemplateBytes {
			return u, spec.ErrRowExpands
		}
		u.Tasks = append(u.Tasks, task)
	}
	return u, nil
}

// convertEach converts each item, and says which one an error is about.
func convertEach[T any](items iter.Seq2[T, error], what string, convert func(T) (unit, error)) iter.Seq2[unit, error] {
	return func(yield func(unit, error) bool) {
		n := 0
		for item, err := range items {
			var u unit
			if n++; err == nil {
				if u, err = convert(item); err != nil {
					err = fmt.Errorf("%s %d: %w", what, n, err)
				}
			}
			if !yield(u, err) {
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
