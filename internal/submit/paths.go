package submit

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/taskpath"
	"github.com/redraft/redraft/tasks"
)

// fileRows returns the rows of a submission with Each: every file meets every row that it had.
func fileRows(folder *taskpath.Folder, rows iter.Seq2[tasks.Row, error]) iter.Seq2[tasks.Row, error] {
	return func(yield func(tasks.Row, error) bool) {
		files, err := folder.Each()
		held := []tasks.Row{nil}
		if err == nil && rows != nil {
			held, err = holdRows(rows)
		}
		if err != nil {
			yield(nil, err)
			return
		}
		for _, file := range files {
			for i, with := range held {
				row, err := taskpath.Row(file, with)
				if err != nil {
					err = fmt.Errorf("row %d %w", i+1, err)
				}
				if !yield(row, err) {
					return
				}
			}
		}
	}
}

// holdRows reads rows into memory, because a caller's stream may run only once.
func holdRows(rows iter.Seq2[tasks.Row, error]) (held []tasks.Row, _ error) {
	size := 0
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		for _, cell := range row {
			size += len(cell.Column) + len(cell.Value)
		}
		if held = append(held, slices.Clone(row)); len(held) > spec.MaxJobs || size > spec.MaxTemplateBytes {
			return nil, fmt.Errorf("the rows that go with each are past %d rows or %d MiB; split them", spec.MaxJobs, spec.MaxTemplateBytes>>20)
		}
	}
	return held, nil
}

// planPaths replaces the globs in the templates' context files and attachments with plain names, which every
// release reads. A list that depends on the row is left for [input.fill], and is stored with each row.
func (in *input) planPaths() error {
	for i := range in.Plan.Templates {
		template := &in.Plan.Templates[i]
		err := cmp.Or(in.planList(&template.ContextFiles, in.folder.Context), in.planList(&template.Attachments, in.folder.Attachments))
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *input) planList(entries *[]string, find func([]string, tasks.Row) ([]string, error)) (err error) {
	if in.Plan.Rows && slices.ContainsFunc(*entries, in.folder.Varies) {
		in.Plan.RowContext, in.rowPaths = true, true
		return nil
	}
	*entries, err = find(*entries, nil)
	return err
}

// fillPaths gives a task that row has filled in the plain names of its files.
func (in *input) fillPaths(task *tasks.Spec, template tasks.Spec, row tasks.Row) error {
	in.rowPaths = in.rowPaths || spec.TidiesOutputFile(template, row)
	if !in.Plan.RowContext {
		return nil
	}
	return in.findFiles(task, template, row)
}

// findFiles gives task the plain names of a template's context files and attachments. The row may be nil.
func (in *input) findFiles(task *tasks.Spec, template tasks.Spec, row tasks.Row) (err error) {
	if task.ContextFiles, err = in.folder.Context(template.ContextFiles, row); err == nil {
		task.Attachments, err = in.folder.Attachments(template.Attachments, row)
	}
	return err
}

// storedRow is the input of a unit that a row has made.
func (in *input) storedRow(u unit) any {
	if !in.Plan.RowContext {
		return u.Row
	}
	stored := ledger.RowWithContext{Row: u.Row}
	attaches := slices.ContainsFunc(in.Plan.Templates, func(template tasks.Spec) bool { return len(template.Attachments) > 0 })
	for _, task := range u.Tasks {
		stored.ContextFiles = append(stored.ContextFiles, task.ContextFiles)
		if attaches {
			stored.Attachments = append(stored.Attachments, task.Attachments)
		}
	}
	return stored
}
