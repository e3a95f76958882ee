package taskfile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/redraft/redraft/internal/spec"
)

const (
	maxErrors = 20
	maxNotes  = 12
)

// An Error is one problem in the input. Line, Part and Field are unset where they do not apply.
type Error struct {
	File string
	// Line counts from 1.
	Line int
	// Part stands for Line in JSON that is all on one line: "task 3", "row 7" or "near byte 120".
	// In a sheet it is "row 7" or "cell B7".
	Part           string
	Field, Message string
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.where() + ": " + e.Message
	}
	return e.where() + ": " + e.Field + ": " + e.Message
}

func (e *Error) where() string {
	switch {
	case e.Line > 0:
		return fmt.Sprintf("%s line %d", e.File, e.Line)
	case e.Part != "":
		return e.File + " " + e.Part
	}
	return e.File
}

// errorAt is an error whose file is filled in later, by [locate].
func errorAt(line int, format string, args ...any) *Error {
	return &Error{Line: line, Message: fmt.Sprintf(format, args...)}
}

func tooLarge(line int) *Error {
	return errorAt(line, "is too large; the limit for a task or a row is %s", spec.SizeLimit)
}

// locate splits err into the problems that it joins, and gives each a file.
func locate(file string, err error) []*Error {
	var located []*Error
	for _, one := range unjoin(err) {
		problem, ok := errors.AsType[*Error](one)
		if !ok {
			problem = &Error{Message: one.Error()}
		}
		if problem.File == "" {
			problem.File = file
		}
		located = append(located, problem)
	}
	return located
}

// inPart gives each problem that err joins a part.
func inPart(part string, err error) error {
	var all []error
	for _, problem := range locate("", err) {
		problem.Part = part
		all = append(all, problem)
	}
	return errors.Join(all...)
}

func unjoin(err error) []error {
	if err == nil {
		return nil
	}
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	var all []error
	for _, one := range joined.Unwrap() {
		all = append(all, unjoin(one)...)
	}
	return all
}

// A report gathers the errors and notes of one load. It drops repeats, because one problem in the
// defaults or in a template shows in every task.
type report struct {
	problems []*Error
	notes    []string
	// sheets names the sources that have rows in place of lines.
	sheets []string
	// full is set when more errors were found than are kept. Reading stops then.
	full bool
}

func (r *report) add(file string, err error) {
	for _, problem := range locate(file, err) {
		switch r.linesToRows(problem); {
		case slices.ContainsFunc(r.problems, func(old *Error) bool { return *old == *problem }):
		case len(r.problems) == maxErrors:
			r.full = true
		default:
			r.problems = append(r.problems, problem)
		}
	}
}

// linesToRows rewords the place of a problem that is in a sheet.
func (r *report) linesToRows(problem *Error) {
	if problem.Line > 0 && slices.Contains(r.sheets, problem.File) {
		problem.Line, problem.Part = 0, fmt.Sprint("row ", problem.Line)
	}
}

func (r *report) failed() bool { return len(r.problems) > 0 }

func (r *report) note(text string) {
	if len(r.notes) < maxNotes && !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}

func (r *report) err() error {
	var all []error
	for _, problem := range r.problems {
		all = append(all, problem)
	}
	if r.full {
		all = append(all, fmt.Errorf("there are more errors than these %d", maxErrors))
	}
	return errors.Join(all...)
}
