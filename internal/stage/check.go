package stage

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/check"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spec"
)

// runCheck runs the task's own command on the draft.
type runCheck struct{}

func (runCheck) Prepare(in Input) Request {
	request := &check.Request{Command: in.Task.Check, Files: map[string]string{}, Timeout: time.Duration(in.Task.CheckTimeout)}
	if in.Project != nil {
		for _, name := range in.Project.laid {
			request.Files[name] = in.Project.start[name]
		}
	}
	maps.Copy(request.Files, in.Task.Files)
	drafted := map[string]string{spec.DraftFile(in.Task): in.draft()}
	if in.writesFiles() {
		// A draft that changes nothing is checked on the files that it let stand.
		if drafted = in.changes().Files(); len(drafted) == 0 {
			drafted = in.currentFiles()
			maps.DeleteFunc(drafted, func(name, _ string) bool { return in.isCheckFile(name) })
		}
	}
	maps.Copy(request.Files, drafted)
	if in.Project != nil {
		request.Changed = slices.Sorted(maps.Keys(drafted))
	}
	return Request{Check: request}
}

func (runCheck) Apply(in Input, response Response) (Result, error) {
	ran, texts := response.Check, loop.Texts{}
	checked := loop.Check{
		Passed: ran.Passed, ExitCode: ran.ExitCode, TimedOut: ran.TimedOut, Seconds: ran.Seconds,
		Output: in.remark(texts, "check", ran.Output),
	}
	return Result{Change: func(job *loop.Job) { job.Checked(checked) }, Texts: texts}, nil
}

// isCheckFile reports whether one of the task's files has this path. Case is ignored, as some disks ignore it.
func (in Input) isCheckFile(name string) bool {
	for own := range in.Task.Files {
		if strings.EqualFold(path.Clean(own), name) {
			return true
		}
	}
	return false
}

// checkFileFlaw returns the flaw of a change that would replace one of the check's files. A glob does not
// permit that: the list must name the file.
func (in Input) checkFileFlaw(set change.Set) string {
	for _, file := range set {
		if in.isCheckFile(file.Path) && !slices.Contains(in.Project.Writable.Names(), file.Path) {
			return fmt.Sprintf("it writes %q, which belongs to the automatic check. Leave that file out", file.Path)
		}
	}
	return ""
}
