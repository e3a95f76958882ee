package server

import (
	"bytes"
	"errors"
	"net/http"
	"time"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

const (
	eventInterval = 250 * time.Millisecond
	// heartbeat keeps proxies from closing a quiet stream, and finds out a client that has vanished.
	heartbeat = 15 * time.Second
	// lastEventID marks the event of a finished batch. A browser reconnects to a stream that ends,
	// and sends this id back; 204 is the one way to tell it to stop.
	lastEventID = "finished"
)

// events sends the batch at once and at each change, until it has finished. Unlike [redraft.Client.Wait]
// it follows a paused batch too, since whoever watches wants to see it go on.
func (a *api) events(w http.ResponseWriter, r *http.Request) error {
	batch, err := a.batch(r)
	if err != nil {
		return err
	}
	if batch.State == tasks.BatchFinished && r.Header.Get("Last-Event-ID") == lastEventID {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	stream := eventStream{w: w}
	for r.Method != http.MethodHead && stream.send(batch) == nil && batch.State != tasks.BatchFinished {
		select {
		case <-time.After(eventInterval):
		case <-r.Context().Done():
			return nil
		case <-stopping(r.Context()):
			return nil
		}
		// While the store is out of reach, the last known state stands.
		if now, err := a.client.Batch(r.Context(), batch.ID); err == nil {
			batch = now
		} else if errors.Is(err, redraft.ErrNotFound) {
			break
		}
	}
	return nil
}

type eventStream struct {
	w      http.ResponseWriter
	latest []byte
	sentAt time.Time
}

// send writes the batch if it has changed, and otherwise a comment now and then.
func (s *eventStream) send(batch tasks.Batch) error {
	line, err := jsonLine(batch)
	var event string
	switch {
	case err != nil:
		return err
	case batch.State == tasks.BatchFinished:
		event = "id: " + lastEventID + "\ndata: " + string(line)
	case !bytes.Equal(line, s.latest):
		event = "data: " + string(line)
	case time.Since(s.sentAt) >= heartbeat:
		event = ": no change\n"
	default:
		return nil
	}
	s.latest, s.sentAt = line, time.Now()
	if _, err := s.w.Write([]byte(event + "\n")); err != nil {
		return err
	}
	return http.NewResponseController(s.w).Flush()
}
