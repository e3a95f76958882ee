// Package engine does the work: it submits batches, releases their jobs, and claims, calls and
// commits each stage.
//
// The record is the truth and the queue only delivers. Any step here may be cut off or repeated, and
// the sweeper picks up whatever a dead process left.
package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/redraft/redraft/internal/check"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/queue"
	"github.com/redraft/redraft/internal/role"
)

// Config is the parts of an engine. All but LockDir are required.
type Config struct {
	Models *role.Models
	Checks *check.Runner
	// Grace is how long calls in flight may go on after a worker is told to stop.
	Grace time.Duration
	Log   *slog.Logger
	// Observe is told of every call and check.
	Observe func(call loop.Call, outcome string)
	// LockDir is where the processes of a local store hold the locks that show them to be alive.
	LockDir string
}

// An Engine is safe for concurrent use.
type Engine struct {
	models  *role.Models
	checks  *check.Runner
	grace   time.Duration
	log     *slog.Logger
	observe func(call loop.Call, outcome string)
	lockDir string

	ledger *ledger.Ledger
	queue  queue.Queue
	host   string

	fleet cached[ledger.Fleet]
}

// New returns an engine that does nothing until it is asked to.
func New(config Config, l *ledger.Ledger, q queue.Queue) *Engine {
	host, _ := os.Hostname()
	return &Engine{
		models: config.Models, checks: config.Checks, grace: config.Grace, log: config.Log, observe: config.Observe,
		lockDir: config.LockDir, ledger: l, queue: q, host: cmp.Or(host, "unknown"),
	}
}

// persist calls try until the store lets it through, or ctx ends.
func persist(ctx context.Context, try func() error) error {
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := try()
		if !IsTransient(err) || !sleep(ctx, pause) {
			return err
		}
	}
}

// IsTransient reports whether err is the store's, and may pass.
func IsTransient(err error) bool {
	_, fromStage := errors.AsType[*model.Error](err)
	return err != nil && !fromStage && !errors.Is(err, fault.ErrNotFound) && !errors.Is(err, ledger.ErrDamaged) &&
		!errors.Is(err, ledger.ErrUnsupported)
}

// sleep reports whether the whole time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// cached shares one read of the store among all who ask within a short time.
type cached[T any] struct {
	mu    sync.Mutex
	value T
	read  time.Time
}

func (c *cached[T]) get(maxAge time.Duration, read func() (T, error)) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.read) < maxAge {
		return c.value, nil
	}
	value, err := read()
	if err == nil {
		c.value, c.read = value, time.Now()
	}
	return value, err
}

func (c *cached[T]) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.read = time.Time{}
}
