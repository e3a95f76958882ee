package rig

import (
	"encoding/json"
	"strings"
)

// A Result is how a process ended. Its methods assert, and return it so that they can be chained.
type Result struct {
	Stdout, Stderr string
	// Code is -1 for a process that a signal killed.
	Code int

	process *Process
}

// Exits ends the test unless the exit code is this one.
func (r Result) Exits(code int) Result {
	r.process.t.Helper()
	if r.Code != code {
		r.process.t.Fatalf("%s exited %d, want %d; stdout:\n%s", r.process, r.Code, code, tail(r.Stdout))
	}
	return r
}

// Prints wants each text on stdout.
func (r Result) Prints(texts ...string) Result {
	r.process.t.Helper()
	return r.holds("stdout", r.Stdout, texts)
}

// Says wants each text on stderr.
func (r Result) Says(texts ...string) Result {
	r.process.t.Helper()
	return r.holds("stderr", r.Stderr, texts)
}

// Hides wants no text on stdout or stderr.
func (r Result) Hides(texts ...string) Result {
	r.process.t.Helper()
	for _, text := range texts {
		if both := r.Stdout + r.Stderr; strings.Contains(both, text) {
			r.process.t.Errorf("%s shows %q:\n%q", r.process, text, tail(both))
		}
	}
	return r
}

func (r Result) holds(stream, output string, texts []string) Result {
	r.process.t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			r.process.t.Errorf("%s: %s lacks %q:\n%s", r.process, stream, text, tail(output))
		}
	}
	return r
}

// Lines decodes stdout as JSON Lines.
func Lines[T any](r Result) []T {
	r.process.t.Helper()
	var values []T
	for line := range strings.Lines(r.Stdout) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			r.process.t.Fatalf("%s: %v in %q", r.process, err, line)
		}
		values = append(values, value)
	}
	return values
}

// One decodes stdout as a single line of JSON.
func One[T any](r Result) T {
	r.process.t.Helper()
	values := Lines[T](r)
	if len(values) != 1 {
		r.process.t.Fatalf("%s printed %d lines, want 1", r.process, len(values))
	}
	return values[0]
}
