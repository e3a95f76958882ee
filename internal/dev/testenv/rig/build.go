package rig

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

// binDir holds the programs for all the tests of one binary.
var binDir string

// Main runs a package's tests, and then removes the programs that were built for them.
func Main(m *testing.M) {
	// These tests mostly wait for other processes, so more of them than cores can run at once. The
	// command line is parsed later, and has the last word.
	width := 8
	if withRace() {
		width = 4
	}
	err := flag.Set("test.parallel", fmt.Sprint(width*min(runtime.GOMAXPROCS(0), 4)))
	if err == nil {
		binDir, err = os.MkdirTemp("", "redraft-rig-")
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	m.Run()
}

// Program returns the path of redraft, enqueue, worker, reviewer or the stand-in claude.
func Program(t testing.TB, name string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(programs(t), name)
}

func programs(t testing.TB) string {
	t.Helper()
	if err := buildOnce(); err != nil {
		t.Fatal(err)
	}
	return binDir
}

var buildOnce = sync.OnceValue(func() error {
	if binDir == "" {
		return errors.New("call rig.Main from TestMain")
	}
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return fmt.Errorf("go env: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(module)))
	noteSources(root)
	return errors.Join(
		build(root, fmt.Sprintf("-race=%t", withRace()), "./cmd/..."),
		build(root, "./internal/dev/testenv/rig/claude"))
})

func build(root string, args ...string) error {
	cmd := exec.Command("go", slices.Concat([]string{"build", "-buildvcs=false", "-ldflags=-w", "-o", binDir}, args)...)
	cmd.Dir = root
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

// noteSources opens every folder of the module. The go command cannot see what a child compiled,
// and would otherwise report a cached pass after the programs have changed.
func noteSources(root string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != root && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		return nil
	})
}

func withRace() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
