// Package taskfile turns the files that people have into a submission.
//
// A [source] is a file as UTF-8 text, or a sheet. Each format reads it into the same [value]s, which remember
// their lines, so that one set of rules makes tasks of them and one kind of [Error] names the
// place. Nothing but a pipeline's steps, a template or a YAML file is held in memory: the input
// is read once to validate it, and again whenever the submission is ranged over.
//
// A silent misread is the worst outcome. Where a file has two readings it is refused, and where a
// choice was made for the user it is in [Input.Notes].
package taskfile

import (
	"errors"
	"io"

	"github.com/redraft/redraft/tasks"
)

// Options says where the input is. Set exactly one of Task and File.
type Options struct {
	// Task is a task given on the command line.
	Task string
	// File is a task file, or "-" for Stdin.
	File string
	// Rows is a table to repeat the tasks over, or "-" for Stdin.
	Rows string
	// RowsName stands for Rows in errors and notes, and its extension tells the format. It is for an upload,
	// which comes through Stdin or a temporary file.
	RowsName string
	// Sheet names the sheet to read of a workbook: that of Rows, or else of File.
	Sheet string
	Stdin io.Reader
	// Encoding names the encoding of File and Rows, where they are not UTF-8 or UTF-16.
	Encoding string
	// Defaults fills the fields that neither a task nor its file's own defaults set.
	Defaults tasks.Spec
	// Batch holds the batch fields that flags set. They beat the file's.
	Batch tasks.Submission
}

// An Input is a valid submission. Its Stream and Rows can be ranged over any number of times
// until it is closed; they end with an error if the file has changed.
type Input struct {
	tasks.Submission
	// Notes tell the user what was skipped or assumed.
	Notes []string

	sources []*source
}

// Close releases the files, and removes the copy of any input that came through a pipe.
func (in *Input) Close() error {
	var errs []error
	for _, src := range in.sources {
		errs = append(errs, src.close())
	}
	in.sources = nil
	return errors.Join(errs...)
}

// Load validates the whole input: every task, every row against every template, the context files
// and a pipeline's graph. The error joins up to 20 [*Error]s, one a line.
//
// The tasks of a file are in Stream, unless they are Steps or templates for rows, which are in
// Tasks, as is a task from the command line.
func Load(options Options) (*Input, error) {
	l := &loader{options: options, flags: options.Defaults, batchFlags: options.Batch, hold: options.Rows != "" || options.File == ""}
	l.load(options)
	if err := l.report.err(); err != nil {
		l.input.Close()
		return nil, err
	}
	l.input.Notes = l.report.notes
	return &l.input, nil
}

// Parse reads a task file in JSON that came from another program, by the rules of [Load]. name
// stands for it in errors. The result is in Tasks, Steps or, for many tasks, Stream. Parse never
// touches the disk, refuses the fields that no remote caller may set, and
// bounds what the data expands to.
func Parse(name string, data []byte) (tasks.Submission, error) {
	l := &loader{hold: true, remote: true}
	src, err := memorySource(name, data, &l.report)
	if err != nil {
		return tasks.Submission{}, err
	}
	l.readTasks(src, formatJSON)
	src.report = nil
	if err := l.report.err(); err != nil {
		return tasks.Submission{}, err
	}
	return l.input.Submission, nil
}
