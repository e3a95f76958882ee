package spec

import (
	"errors"
	"strconv"
)

// A FieldError is a problem in one field of a task. Functions here return *FieldError, alone or
// joined with [errors.Join].
type FieldError struct {
	Field, Message string
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Message }

// problems collects the problems of a task, so that one run shows them all.
type problems []error

// maxProblems bounds memory: one name among a task's files can clash with hundreds of others.
const maxProblems = 100

// add records a problem. An empty message means that there is none.
func (p *problems) add(field, message string) {
	if message != "" && len(*p) < maxProblems {
		*p = append(*p, &FieldError{Field: field, Message: message})
	}
}

func (p problems) err() error { return errors.Join(p...) }

// Quote makes a user's value fit for a message: quoted, free of control characters, and short.
func Quote(value string) string {
	const most = 60
	count := 0
	for at := range value {
		if count++; count > most {
			return strconv.Quote(value[:at]) + "..."
		}
	}
	return strconv.Quote(value)
}
