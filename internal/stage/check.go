package stage

import (
	"maps"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/check"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spec"
)

// runCheck runs the task's own command on the draft.
type runCheck struct{}

func (runCheck) Prepare(in Input) Request {
	request := &check.Request{Command: in.Task.Check, Files: map[string]string{}, Timeout: time.Duration(in.Task.CheckTimeout)}
	if in.Project != nil {
		for _, path := range in.Project.laid {
			request.Files[path] = in.Project.start[path]
		}
	}
	maps.Copy(request.Files, in.Task.Files)
	drafted := map[string]string{spec.DraftFile(in.Task): in.draft()}
	if in.writesFiles() {
		// A draft that changes nothing is checked on the files that it let stand.
		if drafted = in.changes().Files(); len(drafted) == 0 {
			drafted = in.currentFiles()
		}
	}
	maps.Copy(request.Files, drafted)
	request.Changed = slices.Sorted(maps.Keys(drafted))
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
