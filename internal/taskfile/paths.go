package taskfile

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/taskpath"
	"github.com/redraft/redraft/tasks"
)

// findPaths settles where the tasks' paths lead, once the batch's fields are known. It reports whether
// the tasks can be checked.
func (l *loader) findPaths() (ok bool) {
	s := &l.input.Submission
	if s.Workspace != "" {
		_, err := spec.WorkspaceDir(*s)
		l.reportBatchField("workspace", err)
	}
	l.report.add(commandLine, l.readTypedContext())
	l.report.add(commandLine, l.readTypedAttachments())
	l.report.add(commandLine, l.readStdin())
	l.folder = taskpath.Of(*s)
	if s.Each != "" && !l.report.failed() {
		l.templated, l.hold = true, true
		var err error
		l.files, err = l.folder.Each()
		l.reportBatchField("each", err)
	}
	return !l.report.failed()
}

// reportBatchField reports an error, if there is one, at the flag or the line that set the field.
func (l *loader) reportBatchField(field string, err error) {
	switch {
	case err == nil:
	case spec.BatchFields.Find(field).IsSet(&l.batchFlags):
		l.report.add(commandLine, err)
	default:
		l.report.add(l.file, errorAt(l.head.get(field).line, "%v", err))
	}
}

func (l *loader) readTypedContext() error {
	return l.readTyped(l.flags.ContextFiles, func(path string) (string, error) { return spec.ReadContext("", path) })
}

func (l *loader) readTypedAttachments() error {
	size := 0
	return l.readTyped(l.flags.Attachments, func(path string) (string, error) {
		file, err := taskpath.Of(tasks.Submission{}).ReadAttachment(path)
		size += len(file.Data)
		return string(file.Data), cmp.Or(err, taskpath.CheckAttached(path, size))
	})
}

// readTyped reads the files that are typed whole on the command line, which alone may be anywhere. One that
// is not in the tasks' folder is looked for in the working folder.
func (l *loader) readTyped(names []string, read func(path string) (string, error)) error {
	folder := taskpath.Of(l.input.Submission)
	for _, name := range names {
		places := []string{folder.Path(name), name}
		at := slices.IndexFunc(places, func(path string) bool { _, err := os.Stat(path); return err == nil })
		if at < 0 || name == taskpath.Stdin {
			continue
		}
		text, err := read(places[at])
		if err != nil {
			return err
		}
		l.give(name, text)
	}
	return nil
}

// readStdin reads the list of paths or the context file that "-" stands for.
func (l *loader) readStdin() error {
	asPaths, asContext := l.input.Each == taskpath.Stdin, slices.Contains(l.flags.ContextFiles, taskpath.Stdin)
	switch {
	case !asPaths && !asContext:
		return nil
	case asPaths && asContext, l.options.File == "-", l.options.Rows == "-":
		return errors.New(`stdin can be read only once; give "-" to one of -f, --rows, --each and --context-file`)
	case l.options.Stdin == nil:
		return errors.New("stdin is not available here; name a file")
	}
	text, err := spec.ReadText(l.options.Stdin)
	switch {
	case err != nil:
		return fmt.Errorf("stdin %w", err)
	case asContext && strings.TrimSpace(text) == "":
		return errors.New("--context-file - reads stdin, which is empty")
	}
	l.give(taskpath.Stdin, text)
	return nil
}

func (l *loader) give(name, text string) {
	if l.input.Texts == nil {
		l.input.Texts = map[string]string{}
	}
	l.input.Texts[name] = text
}
