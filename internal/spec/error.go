package spec

import (
	"errors"
	"fmt"
	"strconv"
)

// A FieldError is a fault in one field of a task. Functions here return *FieldError, alone or
// joined with [errors.Join].
type FieldError struct {
	Field, Message string
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Message }

// faults collects the faults of a task, so that one run shows them all.
type faults []error

// maxFaults bounds memory: one name among a task's files can clash with hundreds of others.
const maxFaults = 100

func (f *faults) add(field, format string, args ...any) {
	if len(*f) < maxFaults {
		*f = append(*f, &FieldError{Field: field, Message: fmt.Sprintf(format, args...)})
	}
}

func (f faults) err() error { return errors.Join(f...) }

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
