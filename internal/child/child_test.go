//go:build unix

package child

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
)

// TestMain lets the test program play a parent that a test can kill.
func TestMain(m *testing.M) {
	if script := os.Getenv("CHILD_TEST_SCRIPT"); script != "" {
		cmd := shell(script, os.Getenv("CHILD_TEST_SESSION") != "")
		cmd.Stdout = os.Stdout
		processes, err := start(cmd)
		if err != nil {
			os.Exit(1)
		}
		defer processes.close()
		fmt.Println("guarded")
		_ = cmd.Wait()
		return
	}
	m.Run()
}

func shell(script string, session bool) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: session}
	return cmd
}

// A witness is a pipe that every process of a tree inherits, so it ends when the last one has.
type witness struct {
	*bufio.Reader
	writer *os.File
}

func newWitness(t *testing.T) witness {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { reader.Close() })
	if err := reader.SetReadDeadline(time.Now().Add(20 * time.Second)); err != nil {
		t.Fatal(err)
	}
	return witness{bufio.NewReader(reader), writer}
}

func (w witness) awaitLine(t *testing.T) {
	t.Helper()
	if _, err := w.ReadString('\n'); err != nil {
		t.Fatalf("the tree did not start: %v", err)
	}
}

func (w witness) awaitEnd(t *testing.T) {
	t.Helper()
	w.writer.Close()
	if _, err := io.Copy(io.Discard, w); err != nil {
		t.Fatalf("a process survived: %v", err)
	}
}

// eachTree runs a test on commands that print a line once their grandchild is running.
func eachTree(t *testing.T, test func(t *testing.T, script string, session bool)) {
	const grandchild = `sh -c 'echo up; exec sleep 60'; true`
	for name, tree := range map[string]struct {
		script  string
		session bool
		needs   []string
	}{
		"behind a wrapper": {script: grandchild},
		"in a session":     {script: grandchild, session: true},
		"deaf to signals":  {script: "trap '' TERM INT HUP; " + grandchild},
		"in another group": {script: "timeout 60 " + grandchild, needs: []string{"timeout", "ps", "awk"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, program := range tree.needs {
				testenv.Need(t, program)
			}
			test(t, tree.script, tree.session)
		})
	}
}

func TestCancelKillsTheTree(t *testing.T) {
	t.Parallel()
	eachTree(t, func(t *testing.T, script string, session bool) {
		seen := newWitness(t)
		cmd := shell(script, session)
		cmd.Stdout = seen.writer
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error, 1)
		go func() { done <- Run(ctx, cmd) }()
		seen.awaitLine(t)
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the context's error", err)
		}
		seen.awaitEnd(t)
	})
}

func TestTheTreeDiesWithItsParent(t *testing.T) {
	t.Parallel()
	eachTree(t, func(t *testing.T, script string, session bool) {
		seen := newWitness(t)
		parent := exec.Command(os.Args[0])
		parent.Env = []string{"PATH=" + os.Getenv("PATH"), "CHILD_TEST_SCRIPT=" + script}
		if session {
			parent.Env = append(parent.Env, "CHILD_TEST_SESSION=1")
		}
		parent.Stdout = seen.writer
		if err := parent.Start(); err != nil {
			t.Fatal(err)
		}
		seen.awaitLine(t) // One line is the grandchild's, and one the parent's.
		seen.awaitLine(t)
		if err := parent.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		_ = parent.Wait()
		seen.awaitEnd(t)
	})
}

func TestALeftoverHoldingThePipeIsKilled(t *testing.T) {
	t.Parallel()
	seen := newWitness(t)
	var output bytes.Buffer
	cmd := shell("sleep 60 & echo done", false)
	cmd.Stdout, cmd.Stderr = &output, seen.writer
	if err := Run(t.Context(), cmd); err != nil || output.String() != "done\n" {
		t.Errorf("got %q, %v; want done and no error", output.String(), err)
	}
	seen.awaitEnd(t)
}

func TestTheCommandLeavesTheTerminalsGroup(t *testing.T) {
	t.Parallel()
	cmd := shell("true", false)
	if err := Run(t.Context(), cmd); err != nil {
		t.Fatal(err)
	}
	if attr := cmd.SysProcAttr; !attr.Setpgid || attr.Pgid == syscall.Getpgrp() || syscall.Kill(-attr.Pgid, 0) == nil {
		t.Errorf("got %+v, want a group of its own that is gone", attr)
	}
}

func TestErrors(t *testing.T) {
	t.Parallel()
	var exit *exec.ExitError
	if err := Run(t.Context(), shell("exit 7", false)); !errors.As(err, &exit) || exit.ExitCode() != 7 {
		t.Errorf("got %v, want exit status 7", err)
	}
	if err := Run(t.Context(), exec.Command("no-such-program")); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v, want ErrNotFound", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	late := shell("true", false)
	if err := Run(ctx, late); !errors.Is(err, context.Canceled) || late.Process != nil {
		t.Errorf("got %v and process %v, want the context's error and no process", err, late.Process)
	}
}

func BenchmarkRun(b *testing.B) {
	for name, run := range map[string]func(*exec.Cmd) error{
		"bare":    (*exec.Cmd).Run,
		"guarded": func(cmd *exec.Cmd) error { return Run(b.Context(), cmd) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := run(exec.Command("true")); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
