package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// command is asked to stop when ctx ends, and killed if it does not.
func command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr, cmd.WaitDelay = attributes(), 3*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

// A process is a child of a rig, and ends with it at the latest.
type process struct {
	name, logPath string
	pid           int
	cancel        context.CancelFunc
	exited        chan struct{}
	// These are set when it has exited.
	err  error
	took time.Duration
}

// start runs a program in the rig's environment. Its stdout is discarded.
func (r *rig) start(program string, args ...string) (*process, error) {
	log, err := os.CreateTemp(r.dir, "log-")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	ctx, cancel := context.WithCancel(context.Background())
	cmd := command(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = r.dir, r.environment(), log
	began := time.Now()
	if err := cmd.Start(); err != nil {
		cancel()
		return nil, err
	}
	p := &process{
		name: filepath.Base(program) + " " + args[0], logPath: log.Name(),
		pid: cmd.Process.Pid, cancel: cancel, exited: make(chan struct{}),
	}
	go func() {
		defer close(p.exited)
		p.err = cmd.Wait()
		p.took = time.Since(began)
	}()
	r.atClose(p.stop)
	return p, nil
}

func (p *process) stop() {
	p.cancel()
	<-p.exited
}

// kill ends the process with no warning.
func (p *process) kill() error {
	running, err := os.FindProcess(p.pid)
	if err == nil {
		err = running.Kill()
	}
	if err == nil {
		<-p.exited
	}
	return err
}

func (p *process) log() string {
	text, _ := os.ReadFile(p.logPath) // A log that cannot be read says nothing.
	return string(text)
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// failure quotes the last words of a process that has exited.
func (p *process) failure() error {
	log := p.log()
	return errors.Join(fmt.Errorf("%s ended with: %s", p.name, strings.TrimSpace(log[max(len(log)-500, 0):])), p.err)
}

// await waits until a server logs the words that say it is ready, and fails at once if it exits.
func (p *process) await(ctx context.Context, words string) error {
	err := until(ctx, p.name+" is ready", func() bool { return p.hasExited() || strings.Contains(p.log(), words) })
	if p.hasExited() {
		return p.failure()
	}
	return err
}

// A cost is what a command took from start to exit.
type cost struct {
	time   time.Duration
	peakMB float64
}

// finish waits for a command to succeed. It samples the peak while the command lives, because the
// one that Linux reports at exit is never below the parent's.
func (p *process) finish(ctx context.Context) (cost, error) {
	var peak float64
	for !p.hasExited() {
		if latest, err := p.peakMB(); err == nil {
			peak = latest
		}
		if err := sleep(ctx, 5*time.Millisecond); err != nil {
			return cost{}, err
		}
	}
	if p.err != nil {
		return cost{}, p.failure()
	}
	return cost{p.took, peak}, nil
}

// peakMB is the most resident memory that the process has had so far.
func (p *process) peakMB() (float64, error) {
	bytes, err := procBytes(fmt.Sprintf("/proc/%d/status", p.pid), "VmHWM")
	return bytes / 1e6, err
}

// cpu is the user and system time of all the process's threads so far.
func (p *process) cpu() (time.Duration, error) {
	const tick = 10 * time.Millisecond // USER_HZ is 100.
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.pid))
	if err != nil {
		return 0, fmt.Errorf("%s has gone: %w", p.name, err)
	}
	// The program's name, in brackets, may hold spaces.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	user, userErr := strconv.Atoi(fields[11])
	system, systemErr := strconv.Atoi(fields[12])
	return time.Duration(user+system) * tick, errors.Join(userErr, systemErr)
}

// cpuDuring returns the CPU time that each process used while work ran.
func cpuDuring(work func() error, processes ...*process) ([]time.Duration, error) {
	used := make([]time.Duration, len(processes))
	read := func() error {
		for i, p := range processes {
			total, err := p.cpu()
			if err != nil {
				return err
			}
			used[i] = total - used[i]
		}
		return nil
	}
	for _, step := range []func() error{read, work, read} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return used, nil
}
