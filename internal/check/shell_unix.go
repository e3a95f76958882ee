//go:build unix

package check

import (
	"os"
	"os/exec"
	"syscall"
)

const (
	hostPrintCommand = "cat"
	venvPrograms     = "bin"
	errInvalidName   = syscall.EILSEQ
	// maxCommand keeps a command below the 128 KiB that Linux allows one argument.
	maxCommand  = 100 << 10
	maxVariable = maxCommand
)

// hostShell names the shell by its path, so that it needs nothing on PATH.
func hostShell(command string) *exec.Cmd {
	return exec.Command("/bin/sh", "-c", command)
}

// exitCode reports death by a signal as shells do.
func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
