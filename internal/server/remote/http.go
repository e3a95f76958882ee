package remote

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/redraft/redraft/internal/fault"
)

const maxBodyBytes = 32 << 20

var errTooLarge = fmt.Errorf(`the body is over %d MiB; split the batch, or submit it with "redraft enqueue -f"`, maxBodyBytes>>20)

// ErrTooSlow is for a request that outlasted the server's time limit.
var ErrTooSlow = errors.New("the request did not arrive in time; send it faster, or in smaller batches")

// ReadBody reads all of a body, up to the limit. [Status] knows each of its errors.
func ReadBody(r *http.Request) ([]byte, error) {
	if r.ContentLength > maxBodyBytes && r.Header.Get("Expect") != "" {
		return nil, errTooLarge // The client asked before sending.
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	switch {
	case len(body) > maxBodyBytes:
		// Many clients read no answer until they have sent it all. The time limit bounds this.
		_, _ = io.Copy(io.Discard, r.Body)
		return nil, errTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, ErrTooSlow
	case err != nil:
		return nil, fault.Invalidf("the body broke off: %w", err)
	}
	return body, nil
}

// Status returns the HTTP status for an error of the Client's or of this package's.
func Status(err error) int {
	switch {
	case errors.Is(err, errTooLarge):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, ErrTooSlow):
		return http.StatusRequestTimeout
	case errors.Is(err, fault.ErrConflict): // Ahead of ErrInvalid, since a reused key is both.
		return http.StatusConflict
	case errors.Is(err, fault.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, fault.ErrInvalid):
		return http.StatusBadRequest
	}
	return http.StatusServiceUnavailable // An error of no known kind is the store's.
}
