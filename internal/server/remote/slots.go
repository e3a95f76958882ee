package remote

import (
	"context"
	"errors"
	"time"
)

// MaxSubmissions is how many submissions a server expands and stores at once.
const MaxSubmissions = 2

const maxSlotWait = time.Minute

var errBusy = errors.New("the server is busy with other requests, and stored nothing of this one; send it again later")

// Slots bound how many requests do something costly at once, so that memory does not grow with the
// number of callers. The capacity is the bound.
type Slots chan struct{}

// Acquire waits up to a minute for a slot. Unless it fails, the caller must call [Slots.Release].
func (s Slots) Acquire(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-time.After(maxSlotWait):
		return errBusy
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Release frees a slot.
func (s Slots) Release() { <-s }
