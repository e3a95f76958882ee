package schema

import (
	"errors"
	"regexp"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	// maxSteps bounds the memory of a validation, since each step may keep an error.
	maxSteps = 500_000
	// maxTime is for steps that are slow, such as a pattern that backtracks.
	maxTime = 3 * time.Second
)

var errSpent = errors.New("too much work")

// An effort bounds one validation. A few nested alternatives, or one pattern, can otherwise take years.
type effort struct {
	steps    int
	deadline time.Time
	// spent is set once a check has been cut short. The result of the validation then means nothing.
	spent bool
}

func (e *effort) reset() { *e = effort{deadline: time.Now().Add(maxTime)} }

// take reports whether some more steps are allowed.
func (e *effort) take(steps int) bool {
	e.steps += steps
	e.spent = e.spent || e.steps > maxSteps || time.Now().After(e.deadline)
	return !e.spent
}

// meter makes each use of a schema cost a step. It stands in for the schema's format, which is the one
// hook that the validator calls before it descends.
func (e *effort) meter(n node) {
	format := jsonschema.Format{Validate: func(any) error { return nil }}
	if n.Format != nil {
		format = *n.Format
	}
	// A branch of the wrong type never reaches its own hook, and each missing key is kept.
	cost := 1 + len(n.AllOf) + len(n.AnyOf) + len(n.OneOf) + len(n.Required)/8
	n.Format = &jsonschema.Format{Name: format.Name, Validate: func(value any) error {
		if !e.take(cost) {
			return errSpent
		}
		return format.Validate(value)
	}}
}

// compilePattern prefers Go's engine, whose time is linear. That lacks JavaScript's lookarounds,
// backreferences and \u escapes, which schemas may use.
func (e *effort) compilePattern(pattern string) (jsonschema.Regexp, error) {
	if linear, err := regexp.Compile(pattern); err == nil {
		return linear, nil
	}
	compiled, err := regexp2.Compile(pattern, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil { // Unicode mode refuses needless escapes, such as \_.
		if compiled, err = regexp2.Compile(pattern, regexp2.ECMAScript); err != nil {
			return nil, err
		}
	}
	compiled.MatchTimeout = maxTime
	return backtracking{compiled, e}, nil
}

type backtracking struct {
	*regexp2.Regexp
	effort *effort
}

func (b backtracking) MatchString(text string) bool {
	if !b.effort.take(1) {
		return false
	}
	matches, err := b.Regexp.MatchString(text)
	b.effort.spent = err != nil
	return matches
}
