package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/redraft/redraft/internal/model"
)

const (
	// maxWarmupWait bounds a call's wait for another. A cache entry can be read once the first reply has
	// begun, so a call that takes longer has most likely warmed it.
	maxWarmupWait = 10 * time.Second
	// cacheLifetime is the shortest time for which a provider keeps an entry after its last use.
	cacheLifetime = 5 * time.Minute
)

// processWarmups serves every worker of this process, since they share the providers' caches too.
var processWarmups warmups

// awaitCache holds a call back while another writes the cache entry that it will read, and reports whether to
// go on. The lease is renewed meanwhile. A gate's probe never waits.
func (c *claim) awaitCache(ctx context.Context, request model.Request) (done func(answered bool), goOn bool) {
	if !request.Cache || c.pass.Probe {
		return func(bool) {}, true
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.worker.serving, cancel)()

	shared, _ := request.Split()
	key := sha256.Sum256(fmt.Appendln(nil, c.caller.Account, c.caller.Model, request.ReasoningEffort, request.System, shared))
	began := time.Now()
	done = processWarmups.await(ctx, key)
	if ctx.Err() != nil || time.Since(began) >= gatePoll && c.gateIsShut(ctx) {
		done(false)
		return nil, false
	}
	return done, true
}

// warmups lets one call for each cache entry go out ahead of the others. The zero value is ready.
type warmups struct {
	mu    sync.Mutex
	byKey map[cacheKey]*warmup
}

// A cacheKey is the hash of a model and a shared prefix.
type cacheKey = [sha256.Size]byte

// A warmup is the first call for a cache entry.
type warmup struct {
	ended chan struct{}
	// warm is set before ended is closed, unless the call failed.
	warm bool
	used time.Time
}

// await returns when the entry is warm, the caller is the one to warm it, the wait is up or ctx has ended.
// The caller then tells done whether it got an answer. If the first call got none, one other takes its place.
func (s *warmups) await(ctx context.Context, key cacheKey) (done func(answered bool)) {
	for giveUp := time.After(maxWarmupWait); ; {
		w, first := s.join(key)
		if first {
			return s.lead(key, w)
		}
		select {
		case <-w.ended:
			if !w.warm {
				continue
			}
		case <-giveUp:
		case <-ctx.Done():
		}
		return func(bool) {}
	}
}

// join returns the entry's warmup, which is new if the provider may not have the entry.
func (s *warmups) join(key cacheKey) (w *warmup, first bool) {
	expired := func(_ cacheKey, w *warmup) bool { return time.Since(w.used) >= cacheLifetime }
	s.mu.Lock()
	defer s.mu.Unlock()
	if w = s.byKey[key]; w != nil && !expired(key, w) {
		w.used = time.Now()
		return w, false
	}
	if s.byKey == nil {
		s.byKey = map[cacheKey]*warmup{}
	}
	maps.DeleteFunc(s.byKey, expired)
	s.byKey[key] = &warmup{ended: make(chan struct{}), used: time.Now()}
	return s.byKey[key], true
}

// lead returns the function that ends a warmup. One that takes too long ends by itself.
func (s *warmups) lead(key cacheKey, w *warmup) (done func(answered bool)) {
	end := func(warm bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if w.warm = warm; !warm {
			delete(s.byKey, key)
		}
		close(w.ended)
	}
	late := time.AfterFunc(maxWarmupWait, func() { end(true) })
	return func(answered bool) {
		if late.Stop() {
			end(answered)
		}
	}
}
