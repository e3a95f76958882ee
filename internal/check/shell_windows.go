package check

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

const (
	hostPrintCommand = "type"
	venvPrograms     = "Scripts"
	errInvalidName   = windows.ERROR_INVALID_NAME
	// maxCommand keeps a command below the 8,191 characters that cmd.exe reads.
	maxCommand = 7 << 10
	// maxVariable keeps a variable below the 32,767 characters that Windows allows.
	maxVariable = 30 << 10
)

// hostShell writes the command line itself, because cmd.exe does not read the quoting of os/exec.
// It would also ignore every line but the first, so the lines are chained and each must succeed.
func hostShell(command string) *exec.Cmd {
	var lines []string
	for line := range strings.Lines(command) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	cmd := exec.Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + strings.Join(lines, " && ") + `"`}
	return cmd
}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
