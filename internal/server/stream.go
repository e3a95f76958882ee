package server

import (
	"io"
	"net/http"
)

// stream answers with what write produces. It returns an error that came before the first byte.
func (a *api) stream(w http.ResponseWriter, r *http.Request, mediaType string, write func(io.Writer) error) error {
	w.Header().Set("Content-Type", mediaType)
	body := &watchedWriter{Writer: w}
	err := write(body)
	if err != nil && body.started {
		a.log.Warn("results were cut short", "batch", r.PathValue("id"), "error", err)
		// The status has gone out. Breaking the connection is the only way to tell the client that the body is incomplete.
		panic(http.ErrAbortHandler)
	} else if err != nil {
		w.Header().Del("Content-Disposition") // A browser must not save the error as the file.
	}
	return err
}

type watchedWriter struct {
	io.Writer
	started bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.started = true
	return w.Writer.Write(p)
}
