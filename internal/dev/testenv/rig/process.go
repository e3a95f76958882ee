package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
)

// hangGuard is far longer than anything a test waits for, even on a busy machine.
const hangGuard = 2 * time.Minute

// A Process is a running program. It is killed when the test ends, and its stderr is logged if the
// test failed.
type Process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

// Command prepares the program at path in the rig's folder and environment.
func (r *Rig) Command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.SysProcAttr = r.Dir, dieWithParent()
	for name, value := range r.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if r.input != "" {
		cmd.Stdin = strings.NewReader(r.input)
	}
	return cmd
}

// Run runs redraft to its end.
func (r *Rig) Run(args ...string) Result {
	r.t.Helper()
	return r.Start(args...).Wait()
}

// Start starts redraft.
func (r *Rig) Start(args ...string) *Process {
	r.t.Helper()
	return r.Launch(r.Command(Program(r.t, "redraft"), args...))
}

// Launch starts a command from [Rig.Command].
func (r *Rig) Launch(cmd *exec.Cmd) *Process {
	r.t.Helper()
	p := &Process{t: r.t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &p.stdout, &p.stderr, hangGuard/4
	if err := cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // The exit code says all.
	}()
	r.t.Cleanup(func() {
		if p.Kill(); r.t.Failed() && p.Stderr() != "" {
			r.t.Logf("stderr of %s (pid %d):\n%s", p, p.PID(), tail(p.Stderr()))
		}
	})
	return p
}

// Wait waits for the process to end by itself.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(hangGuard):
		p.t.Fatalf("%s did not end", p)
	}
	return Result{Stdout: p.Stdout(), Stderr: p.Stderr(), Code: p.cmd.ProcessState.ExitCode(), process: p}
}

// Signal sends a signal to the process alone, not to its children.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatalf("%s: %v", p, err)
	}
}

// Kill ends the process as a crash would.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It fails only if the process has ended.
	<-p.exited
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// AwaitStderr waits until the process has said something.
func (p *Process) AwaitStderr(text string) {
	p.t.Helper()
	testenv.Eventually(p.t, p.String()+" says "+text, func() bool { return p.Exited() || strings.Contains(p.Stderr(), text) })
	if !strings.Contains(p.Stderr(), text) {
		p.t.Fatalf("%s ended without saying %q", p, text)
	}
}

// PID returns the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Stdout returns what the process has printed so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr returns what the process has logged so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// String returns the command line.
func (p *Process) String() string {
	return strings.Join(append([]string{filepath.Base(p.cmd.Path)}, p.cmd.Args[1:]...), " ")
}

// A transcript may be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(b)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func tail(text string) string { return text[max(len(text)-2000, 0):] }
