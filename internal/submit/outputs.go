package submit

import (
	"errors"
	"fmt"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/stage"
	"github.com/redraft/redraft/tasks"
)

// checkOutputs refuses a task whose worker is told to write what no draft could.
func (w workspace) checkOutputs(task tasks.Spec) error {
	field := "output_files"
	if len(task.OutputFiles) == 0 {
		field = "output_file"
	}
	for _, entry := range stage.Writable(task, w.tree != nil) {
		name, whole := change.Prefix(entry)
		if !whole {
			name += "*" // Every match begins so.
		}
		if err := w.checkOutput(name); err != nil {
			return &spec.FieldError{Field: field, Message: fmt.Sprintf("%.300q %v", entry, err)}
		}
	}
	return nil
}

// checkOutput returns an error that reads on from the name.
func (w workspace) checkOutput(name string) error {
	if err := w.tree.CheckWritable(name); err != nil {
		return err
	}
	if w.leavesOut(name) { // The worker would take it for a new file.
		return errors.New("exists, but Git ignores it, so it is no part of the workspace")
	}
	if entry, _ := w.tree.Find(name); w.binary[entry.Hash] {
		return errors.New("is binary or not UTF-8, and a worker edits only UTF-8 text")
	}
	return nil
}

// shownBytes is the size of the files that a task's worker is shown because it may write them.
func (w workspace) shownBytes(task tasks.Spec) (size int) {
	for _, entry := range stage.Writable(task, w.tree != nil).In(w.tree) {
		if !w.binary[entry.Hash] {
			size += int(entry.Size)
		}
	}
	return size
}
