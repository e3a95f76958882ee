//go:build linux

package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

const installedProgram = "/usr/local/bin/redraft"

var units = []string{"redraft-worker.service", "redraft-reviewer.service", "redraft-dashboard.service"}

// directive returns the words of every line that sets name, in a unit and in the common drop-in.
func directive(t *testing.T, unit, name string) []string {
	var words []string
	for line := range strings.Lines(read(t, "systemd/"+unit) + read(t, "systemd/redraft-.service.d/common.conf")) {
		if value, found := strings.CutPrefix(line, name+"="); found {
			words = append(words, strings.Fields(value)...)
		}
	}
	return words
}

func TestUnitsAreValidAndHardened(t *testing.T) {
	t.Parallel()
	analyze, folder := testenv.Need(t, "systemd-analyze"), t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("systemd")); err != nil {
		t.Fatal(err)
	}
	for _, unit := range units {
		// The program must exist, so each copy names the one that was built for the tests.
		path := filepath.Join(folder, unit)
		write(t, path, strings.ReplaceAll(read(t, path), installedProgram, rig.Program(t, "redraft")))
		// A misspelt directive is only a warning, with exit 0.
		output, err := exec.Command(analyze, "verify", "--man=no", path).CombinedOutput()
		if err != nil || strings.Contains(string(output), "redraft") {
			t.Errorf("systemd-analyze verify %s: %v\n%s", unit, err, output)
		}
		// The threshold is an exposure of 4.0 in 10. Without the drop-in, a unit is far above it.
		if output, err := exec.Command(analyze, "security", "--offline=yes", "--threshold=40", path).CombinedOutput(); err != nil {
			t.Errorf("systemd-analyze security %s: %v\n%s", unit, err, output)
		}
		if stop, _ := time.ParseDuration(directive(t, unit, "TimeoutStopSec")[0] + "s"); stop <= timeToStop {
			t.Errorf("%s is killed after %s, before its calls are stored", unit, stop)
		}
	}
}

func TestDashboardUnitGetsNoModelKey(t *testing.T) {
	t.Parallel()
	unset := directive(t, "redraft-dashboard.service", "UnsetEnvironment")
	for _, name := range secretNames() {
		if slices.Contains(unset, name) == (name == "REDRAFT_HTTP_TOKEN") {
			t.Errorf("%s: want every key but the dashboard's own in UnsetEnvironment", name)
		}
	}
}

func TestUnitsCommandsDoTheWork(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	var processes []*rig.Process
	for _, unit := range units {
		command := strings.Join(directive(t, unit, "ExecStart"), " ")
		args := strings.Fields(strings.Replace(command, ":8484", ":"+testenv.FreePort(t), 1))[1:]
		processes = append(processes, r.With(directive(t, unit, "UnsetEnvironment")...).Start(args...))
	}
	r.Finish(r.Enqueue("Write #1"), 0)
	for _, p := range processes {
		testenv.Eventually(t, p.String()+" has started", func() bool { return p.Stdout()+p.Stderr() != "" })
		p.Signal(syscall.SIGTERM)
		p.Wait().Exits(0)
	}
}
