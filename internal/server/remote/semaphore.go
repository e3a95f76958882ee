package remote

import (
	"context"
	"errors"
	"time"
)

// MaxSubmissions is how many submissions a server expands and stores at once.
const MaxSubmissions = 2

const maxWait = time.Minute

var errBusy = errors.New("the server is busy with other requests, and stored nothing of this one; send it again later")

// A Semaphore bounds how many requests do something costly at once, so that memory does not grow with the number of
// callers. Its capacity is the bound.
type Semaphore chan struct{}

// Acquire waits up to a minute for its turn. Unless it fails, the caller must call [Semaphore.Release].
func (s Semaphore) Acquire(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-time.After(maxWait):
		return errBusy
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Release lets the next request in.
func (s Semaphore) Release() { <-s }
