package taskfile

import (
	"errors"
	"fmt"
	"iter"

	"github.com/redraft/redraft/internal/charset"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/taskpath"
	"github.com/redraft/redraft/pipeline"
	"github.com/redraft/redraft/tasks"
)

const commandLine = "command line"

// A loader validates one input and builds its submission.
type loader struct {
	options    Options
	flags      tasks.Spec
	batchFlags tasks.Submission
	encoding   charset.Encoding // Of files that are not Unicode, if the user stated it.
	hold       bool             // The tasks go into memory, not into a stream.
	remote     bool             // The input came over HTTP or MCP.

	input  Input
	report report

	file         string // The name of the task file.
	head         *value // Its batch fields and defaults, if it has any.
	templated    bool   // Rows will fill the tasks in.
	held         []task
	expanded     int // The footprint of the tasks so far.
	filled       int // The size of the tasks that the rows so far have filled in.
	schemas      schemaFiles
	contextSizes map[string]int
	folder       *taskpath.Folder
	files        []string // What each matches.
}

// A task is a spec with what it was read from, to place errors.
type task struct {
	tasks.Spec
	entry *value
	part  string
}

func (l *loader) isPipeline() bool { return l.head.has("steps") }

func (l *loader) load(options Options) {
	switch {
	case options.File != "" && options.Task != "":
		l.report.add(commandLine, errors.New("give a task or a task file, not both"))
		return
	case options.File == "-" && options.Rows == "-":
		l.report.add(commandLine, errors.New("the task file and the rows cannot both come from stdin"))
		return
	}
	if options.Encoding != "" {
		var err error
		if l.encoding, err = charset.Named(options.Encoding); err != nil {
			l.report.add("--encoding", err)
			return
		}
	}

	l.report.add(commandLine, spec.ValidateBatch(l.batchFlags))
	spec.BatchFields.Override(&l.input.Submission, &l.batchFlags)
	l.templated = options.Rows != ""
	if options.File == "" {
		l.file = commandLine
		entry, _ := textTask("", 0)
		entry.get("task").text = options.Task
		if l.findPaths() {
			l.checkTasks(l.decode(listed(entry), l.flags, &source{}))
		}
	} else if src := l.open(origin{path: options.File, sheet: options.taskSheet()}); src != nil {
		l.input.Dir = src.dir
		form, err := src.taskFormat()
		if l.report.add(src.name, err); err == nil {
			l.readTasks(src, form)
		}
	}
	switch {
	case !l.templated || l.report.failed() || l.input.Rows != nil:
	case options.Rows == "":
		l.checkFiles()
	default:
		if src := l.open(origin{options.Rows, options.RowsName, options.Sheet}); src != nil {
			l.readRows(src)
		}
	}
	l.refuseIdleSheet()
	for _, src := range l.input.sources {
		src.report = nil
	}
}

func (l *loader) open(from origin) *source {
	src, err := openSource(from, l.options.Stdin, l.encoding, &l.report)
	if err != nil {
		l.report.add(from.path, err)
		return nil
	}
	l.input.sources = append(l.input.sources, src)
	return src
}

func (l *loader) readTasks(src *source, form format) {
	l.file = src.name
	if src.isEmpty() {
		l.report.add(l.file, errors.New("is empty; it needs at least one task"))
		return
	}
	doc, err := readDocument(src, form)
	defaults := l.flags
	if err == nil {
		doc = doc.liftBatchFields()
		l.head = doc.head
		err = l.readHead(&defaults)
	}
	if err != nil {
		l.report.add(l.file, err)
		return
	}
	if !l.findPaths() {
		return
	}

	all, rows := l.decode(doc.entries, defaults, src), l.ownRows(src, doc)
	l.templated = l.templated || rows != nil
	l.hold = l.hold || l.templated || l.isPipeline()
	l.checkTasks(all)
	if rows != nil && !l.report.failed() {
		l.checkRows(src, makeRows(src, rows), l.placeholders())
	}
	if !l.hold {
		l.input.Stream = reread(src, all, func(t task) tasks.Spec { return t.Spec })
	}
}

// decode makes tasks of entries.
func (l *loader) decode(all entries, defaults tasks.Spec, src *source) iter.Seq2[task, error] {
	return func(yield func(task, error) bool) {
		n := 0
		for entry, err := range all {
			var t task
			if n++; err == nil {
				t, err = l.decodeOne(entry, n, defaults, src)
			}
			if !yield(t, err) {
				return
			}
		}
	}
}

func (l *loader) decodeOne(entry *value, n int, defaults tasks.Spec, src *source) (t task, err error) {
	noun := "task"
	if l.isPipeline() {
		noun = "step"
	}
	t = task{entry: entry, part: src.part(noun, n)}
	if isRequest(entry) {
		t.entry, err = requestTask(entry, src)
	}
	if err == nil {
		t.Spec, err = withDefaults(defaults, t.entry, l.isPipeline() && n == 1)
	}
	if err != nil {
		return t, inPart(t.part, err)
	}
	err = l.fillSchema(&t)
	return t, err
}

func (l *loader) checkTasks(all iter.Seq2[task, error]) {
	most, limit := l.taskLimit()
	count := 0
	for t, err := range all {
		if count++; count > most {
			l.report.add(l.file, errors.New(limit))
			return
		}
		if err != nil {
			l.report.add(l.file, err)
		} else {
			l.checkTask(t)
		}
		if count == 1 && !l.templated {
			l.noteMissingRows(t)
		}
		if err := l.countExpanded(t.Spec); err != nil {
			l.report.add(l.file, err)
			return
		}
		if l.remote && !l.isPipeline() && count > maxRequestHeld {
			l.hold, l.input.Tasks = false, nil
		}
		if l.report.full {
			return
		}
		if l.hold {
			l.keep(t)
		}
	}
	switch {
	case count == 0:
		l.report.add(l.file, errors.New("has no tasks"))
	case l.isPipeline() && !l.report.failed():
		l.checkGraph()
	}
}

func (l *loader) taskLimit() (most int, message string) {
	switch {
	case l.isPipeline():
		return spec.MaxSteps, "has more than 1,000 steps, the limit for a pipeline"
	case l.templated:
		return spec.MaxSteps, "has more than 1,000 tasks, the limit for repeating them over rows"
	}
	return spec.MaxJobs, "has more than 1,000,000 tasks, the limit for a batch; split it"
}

func (l *loader) keep(t task) {
	if l.isPipeline() {
		l.input.Steps = append(l.input.Steps, t.Spec)
	} else {
		l.input.Tasks = append(l.input.Tasks, t.Spec)
	}
	if l.isPipeline() || l.templated {
		l.held = append(l.held, t)
	}
}

func (l *loader) checkGraph() {
	_, err := pipeline.New(l.input.Steps)
	for _, one := range unjoin(err) {
		if problem, ok := errors.AsType[*pipeline.StepError](one); ok {
			placed := l.place(l.held[problem.Step-1], problem.Field, problem.Message)
			if placed.Part == "" {
				placed.Message += fmt.Sprintf(" (step %d)", problem.Step)
			}
			one = placed
		}
		l.report.add(l.file, one)
	}
}

// reread returns the stream of a submission, which reads the file again. It stops at the first error,
// and ends with an error if the file has changed since it was validated.
func reread[From, To any](src *source, all iter.Seq2[From, error], convert func(From) To) iter.Seq2[To, error] {
	return func(yield func(To, error) bool) {
		var failure error
		for item, err := range all {
			if failure = err; err != nil {
				break
			}
			if !yield(convert(item), nil) {
				return
			}
		}
		if changed := src.unchanged(); changed != nil {
			failure = changed
		}
		if failure != nil {
			var zero To
			yield(zero, locate(src.name, failure)[0])
		}
	}
}
