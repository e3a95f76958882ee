// Package fault marks the errors that are the caller's to mend, so that the command line can choose
// an exit code and the server a status. A mark never changes the message.
package fault

import (
	"errors"
	"fmt"
)

// The marks, for use with [errors.Is].
var (
	ErrInvalid     = errors.New("invalid input")
	ErrNotFound    = errors.New("not found")
	ErrConflict    = errors.New("not possible in this state")
	ErrNeedsPerson = errors.New("nothing can move until a person acts")
)

type marked struct {
	error
	mark error
}

func (m marked) Unwrap() []error { return []error{m.error, m.mark} }

// Invalid marks err, if there is one, as bad input or a bad setting.
func Invalid(err error) error {
	if err == nil {
		return nil
	}
	return marked{err, ErrInvalid}
}

// Invalidf reports bad input or a bad setting.
func Invalidf(format string, args ...any) error { return Invalid(fmt.Errorf(format, args...)) }

// NotFoundf reports an unknown id.
func NotFoundf(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), ErrNotFound}
}

// Conflictf reports a request that the present state of a batch or job rules out.
func Conflictf(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), ErrConflict}
}

// NeedsPerson marks a fault that waiting will not mend.
func NeedsPerson(err error) error { return marked{err, ErrNeedsPerson} }
