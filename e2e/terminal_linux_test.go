package e2e

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

// onTerminal runs redraft on a new pseudo-terminal, and returns all that it drew. It calls seen, if
// that is set, with what has been drawn so far.
func onTerminal(t *testing.T, r *rig.Rig, columns uint16, seen func(string), args ...string) string {
	t.Helper()
	screen, terminal := openTerminal(t, columns)
	defer screen.Close()
	cmd := r.Command(rig.Program(t, "redraft"), args...)
	cmd.Stdout, cmd.Stderr = terminal, terminal
	testenv.Must(t, cmd.Start())
	terminal.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })

	var drawn strings.Builder
	for {
		// The read fails once the process has closed its side.
		if _, err := io.CopyN(&drawn, screen, 1); err != nil {
			break
		}
		if seen != nil {
			seen(drawn.String())
		}
	}
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%s: %v\n%q", cmd, err, drawn.String())
	}
	return drawn.String()
}

func openTerminal(t *testing.T, columns uint16) (screen, terminal *os.File) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		testenv.Missing(t, err.Error())
	}
	fd := int(screen.Fd())
	testenv.Must(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	testenv.Must(t, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: columns}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	testenv.Must(t, err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	testenv.Must(t, err)
	return screen, terminal
}

func TestModelTextCannotCommandATerminal(t *testing.T) {
	r := parallel(t)
	r.Script(speakHostile)
	for _, command := range []string{"run #good", "results last", "results last --format csv", "status last.1 --json", "decide #what"} {
		drawn := onTerminal(t, r, 100, nil, strings.Fields(command)...)
		holds(t, command, drawn, "before", "after")
		lacks(t, command, drawn, commandsToATerminal...)
	}
}

func TestATerminalGetsALiveBar(t *testing.T) {
	t.Parallel()
	const green = "\x1b[32m"
	for _, c := range []struct {
		name, setting string
		columns       uint16
	}{{"wide", "NO_COLOR", 120}, {"narrow", "NO_COLOR", 30}, {"plain", "NO_COLOR=1", 120}} {
		t.Run(c.name, func(t *testing.T) {
			r := parallel(t).With(c.setting)
			hold := r.Hold(func(c rig.Call) bool { return c.Tag == "#3" })
			drawn := onTerminal(t, r, c.columns, func(drawn string) {
				if strings.Contains(drawn, "2/3") && strings.Contains(drawn, "1 running") {
					hold.Release()
				}
			}, "run", "-f", r.Tasks(3))
			holds(t, "the screen", drawn, "2 approved", "3 approved")
			same(t, "there is colour", strings.Contains(drawn, green), c.name != "plain")
		})
	}
}
