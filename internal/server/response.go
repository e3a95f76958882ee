package server

import (
	"bytes"
	"net/http"

	"github.com/redraft/redraft/internal/export"
	"github.com/redraft/redraft/internal/server/remote"
)

// errorCodes names each status that the server refuses with.
var errorCodes = map[int]string{
	http.StatusBadRequest:            "invalid",
	http.StatusUnauthorized:          "unauthorized",
	http.StatusForbidden:             "forbidden",
	http.StatusNotFound:              "not_found",
	http.StatusMethodNotAllowed:      "method_not_allowed",
	http.StatusRequestTimeout:        "too_slow",
	http.StatusConflict:              "conflict",
	http.StatusRequestEntityTooLarge: "too_large",
	http.StatusServiceUnavailable:    "unavailable",
}

// A failure is the body of every error.
type failure struct {
	Error problem `json:"error"`
}

type problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func newFailure(status int, message string) failure {
	return failure{problem{errorCodes[status], message}}
}

func refuse(w http.ResponseWriter, status int, message string) {
	_ = writeJSON(w, status, newFailure(status, message)) // Two strings always encode.
}

// fail answers with the status for err, and logs what is not the caller's to mend.
func (a *api) fail(w http.ResponseWriter, r *http.Request, err error) {
	status := remote.Status(err)
	if status >= http.StatusInternalServerError && r.Context().Err() == nil {
		a.log.Error("request failed", "route", r.Pattern, "error", err)
	}
	refuse(w, status, err.Error())
}

// writeJSON fails only if value cannot be encoded. It ignores a client that has disconnected.
func writeJSON(w http.ResponseWriter, status int, value any) error {
	line, err := jsonLine(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(line)
	return nil
}

func jsonLine(value any) ([]byte, error) {
	var line bytes.Buffer
	err := export.JSON(&line, value)
	return line.Bytes(), err
}
