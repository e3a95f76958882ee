// Package child runs programs so that nothing they start outlives them, or this process.
package child

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

// pipeGrace is how long output is still read after the command has exited. It lets a filter behind
// a wrapper script flush, and bounds the wait for a process that merely inherited the pipe.
const pipeGrace = time.Second

// Run starts cmd, which must come from [exec.Command], and waits for it. It returns the error of
// Start or Wait, or ctx's error if ctx ended first.
//
// The command and all that it started are killed when it exits, when ctx ends, and when this
// process dies, even by SIGKILL. They are in a process group of their own, so a terminal's Ctrl-C
// does not reach them. On Unix, a daemon that leaves both the group and its parent is out of reach.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = pipeGrace
	}
	processes, err := start(cmd)
	if err != nil {
		return err
	}
	defer processes.close()

	killed := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		processes.kill()
		close(killed)
	})
	err = cmd.Wait()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil // The command succeeded; something else held its pipe.
	}
	if !stop() {
		// Its exit code proves nothing now: a shell may outlive its child for long enough to exit 0.
		<-killed
		return ctx.Err()
	}
	return err
}
