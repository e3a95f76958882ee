package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A bench is what the measures of one run share. All its files are under dir.
type bench struct {
	options
	cleanup
	dir, redraft string
	// claude is a stand-in that only fails, so that no run can reach the user's own program.
	claude    string
	histories map[historyKey]*history
}

func newBench(ctx context.Context, o options) (*bench, error) {
	if _, err := os.Stat("cmd/redraft"); err != nil {
		return nil, errors.New("there is no cmd/redraft here; run it from the repository's root")
	}
	dir, err := os.MkdirTemp("", "redraft-bench-")
	if err != nil {
		return nil, err
	}
	b := &bench{
		options: o, dir: dir, redraft: filepath.Join(dir, "redraft"), claude: filepath.Join(dir, "no-claude"),
		histories: map[historyKey]*history{},
	}
	b.atClose(func() { os.RemoveAll(dir) })
	if err := errors.Join(os.WriteFile(b.claude, []byte("#!/bin/sh\nexit 1\n"), 0o700), b.build(ctx)); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

// build leaves the toolchain the user's environment, in which it finds its caches.
func (b *bench) build(ctx context.Context) error {
	fmt.Fprintln(os.Stderr, "building")
	ctx, cancel := context.WithTimeout(ctx, measureLimit)
	defer cancel()
	cmd := command(ctx, "go", "build", "-o", b.redraft, "./cmd/redraft")
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOTMPDIR="+b.dir), os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("go build ./cmd/redraft: %w", err)
	}
	return nil
}

// A cleanup undoes things in the reverse of the order in which they were done.
type cleanup struct{ steps []func() }

func (c *cleanup) atClose(step func()) { c.steps = append(c.steps, step) }

func (c *cleanup) close() {
	for _, step := range slices.Backward(c.steps) {
		step()
	}
	c.steps = nil
}

func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// until waits for something that gives no signal.
func until(ctx context.Context, what string, happened func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for !happened() {
		if err := sleep(ctx, 10*time.Millisecond); err != nil {
			return fmt.Errorf("waiting until %s: %w", what, err)
		}
	}
	return nil
}
