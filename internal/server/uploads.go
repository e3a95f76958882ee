package server

import (
	"net/http"
	"time"

	"github.com/redraft/redraft/internal/server/remote"
)

const (
	maxUploads = 4
	// smallBodyBytes is the largest body that never waits, so that uploads cannot hold up a cancel.
	smallBodyBytes = 64 << 10
)

// limitUploads has requests with a large body, or one of unknown length, take turns.
func (a *api) limitUploads(next http.Handler) http.Handler {
	uploads := make(remote.Semaphore, maxUploads)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength < 0 || r.ContentLength > smallBodyBytes {
			if err := uploads.Acquire(r.Context()); err != nil {
				a.fail(w, r, err)
				return
			}
			defer uploads.Release()
			// The wait does not count against the sender's time. A writer without deadlines has none to move.
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(requestLimit))
		}
		next.ServeHTTP(w, r)
	})
}
