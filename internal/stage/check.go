package stage

import (
	"maps"
	"time"

	"github.com/redraft/redraft/internal/check"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spec"
)

// runCheck runs the task's own command on the draft.
type runCheck struct{}

func (runCheck) Prepare(in Input) Request {
	files := map[string]string{}
	maps.Copy(files, in.Task.Files)
	files[spec.DraftFile(in.Task)] = in.draft()
	return Request{Check: &check.Request{Command: in.Task.Check, Files: files, Timeout: time.Duration(in.Task.CheckTimeout)}}
}

func (runCheck) Apply(in Input, response Response) (Result, error) {
	ran, texts := response.Check, loop.Texts{}
	checked := loop.Check{
		Passed: ran.Passed, ExitCode: ran.ExitCode, TimedOut: ran.TimedOut, Seconds: ran.Seconds,
		Output: in.remark(texts, "check", ran.Output),
	}
	return Result{Change: func(job *loop.Job) { job.Checked(checked) }, Texts: texts}, nil
}
