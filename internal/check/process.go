package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"github.com/redraft/redraft/internal/child"
	"github.com/redraft/redraft/tasks"
)

const (
	// startLine is printed inside the sandbox just before the check's command. If it never appears, the
	// sandbox is broken. A draft runs only afterwards, so it cannot fake a broken sandbox.
	startLine = "redraft-check-started"
	// startScript is for sh -c, with the command as $0. Its source does not contain startLine literally,
	// because a wrapper that fails may print its arguments.
	startScript = `exec 2>&1; echo redraft-check-'started'; exec sh -c "$0"`
	// startTimeout leaves a wrapper the time to fetch an image.
	startTimeout = 2 * time.Minute
)

var errNoStart = fmt.Errorf("it did not start within %s", startTimeout)

// A timeoutError is the time limit that a check exceeded.
type timeoutError time.Duration

func (e timeoutError) Error() string { return fmt.Sprintf("it ran for more than %s", time.Duration(e)) }

// run fails only if the check's command never started, or if parent ended.
func (p *process) run(parent context.Context, timeout time.Duration) (tasks.CheckResult, error) {
	if p.close != nil {
		defer p.close()
	}
	ctx, stop := context.WithCancelCause(parent)
	printed := newOutput()
	if p.bare {
		printed.start()
	}
	p.cmd.Stdout, p.cmd.Stderr = printed, printed

	var supervisor sync.WaitGroup
	supervisor.Go(func() { stop(p.supervise(ctx, printed.started, timeout)) })
	// Linux sends bubblewrap its parent's death signal when the thread that started it ends.
	runtime.LockOSThread()
	err := child.Run(ctx, p.cmd)
	runtime.UnlockOSThread()
	stoppedFor := context.Cause(ctx)
	stop(nil)
	supervisor.Wait()

	if parent.Err() != nil {
		return tasks.CheckResult{}, parent.Err()
	}
	_, exited := errors.AsType[*exec.ExitError](err)
	if printed.startedAt.IsZero() || p.bare && err != nil && !exited && stoppedFor == nil {
		return tasks.CheckResult{}, startFailure(printed.text(""), stoppedFor, err)
	}
	result := tasks.CheckResult{Seconds: math.Round(time.Since(printed.startedAt).Seconds()*1000) / 1000}
	if stoppedFor != nil && err != nil {
		_, result.TimedOut = errors.AsType[timeoutError](stoppedFor)
		result.ExitCode = -1
		result.Output = printed.text(fmt.Sprintf("\n[The check was stopped: %v.]\n", stoppedFor))
		return result, nil
	}
	result.Passed, result.ExitCode, result.Output = err == nil, exitCode(p.cmd.ProcessState), printed.text("")
	return result, nil
}

// supervise blocks until the process must be stopped, and returns the reason.
func (p *process) supervise(ctx context.Context, started <-chan struct{}, timeout time.Duration) error {
	select {
	case <-started:
	case <-ctx.Done():
		return nil
	case <-time.After(startTimeout):
		return errNoStart
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, timeoutError(timeout))
	defer cancel()
	if p.watch != nil {
		if exceeded := p.watch(ctx); exceeded != nil {
			return exceeded
		}
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

// startFailure explains why the sandbox did not start, by its output if it printed any and otherwise by
// its exit status.
func startFailure(printed string, stoppedFor, exit error) error {
	said := summary(printed)
	switch {
	case stoppedFor != nil:
		return fmt.Errorf("%w: %s", stoppedFor, said)
	case said != "":
		return fmt.Errorf("it said %q", said)
	case exit != nil:
		return exit
	}
	return errors.New("it ended without running the check")
}
