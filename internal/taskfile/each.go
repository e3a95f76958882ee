package taskfile

import (
	"errors"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/taskpath"
	"github.com/redraft/redraft/tasks"
)

// checkFiles validates the tasks for every file of each, where there are no other rows.
func (l *loader) checkFiles() {
	src, names := &source{name: "each", report: &l.report}, l.placeholders()
	if len(l.files)*len(l.held) > spec.MaxJobs {
		l.report.add(src.name, errors.New("makes more than 1,000,000 jobs, the limit for a batch; narrow it"))
		return
	}
	columns, _ := l.withFileColumns(nil)
	l.noteIdleColumns(src, columns, names)
	l.checkEachFile(src, row{}, names)
}

// withFileColumns returns r as it is for the first file of each, or unchanged without each.
func (l *loader) withFileColumns(r tasks.Row) (tasks.Row, error) {
	if len(l.files) == 0 {
		return r, nil
	}
	return taskpath.Row(l.files[0], r)
}

// checkEachFile validates the tasks for r with every file of each, or for r alone without each.
func (l *loader) checkEachFile(src *source, r row, names []string) {
	if len(l.files) == 0 {
		l.checkRow(src, r)
	}
	for _, file := range l.files {
		joined := r
		joined.Row, _ = taskpath.Row(file, r.Row) // withFileColumns has found any clash.
		if r.Row == nil {
			joined.part = spec.Quote(file)
		}
		if l.checkRow(src, joined); l.report.full || l.report.failed() && lacksColumn(joined.Row, names) {
			return
		}
	}
}
