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

var errTooMuchWork = errors.New("too much work")

// A workLimit bounds one validation. A few nested alternatives, or one pattern, can otherwise take years.
type workLimit struct {
	steps    int
	deadline time.Time
	// exceeded is set once a check has been cut short. The result of the validation then means nothing.
	exceeded bool
}

func (l *workLimit) reset() { *l = workLimit{deadline: time.Now().Add(maxTime)} }

// take reports whether some more steps are allowed.
func (l *workLimit) take(steps int) bool {
	l.steps += steps
	l.exceeded = l.exceeded || l.steps > maxSteps || time.Now().After(l.deadline)
	return !l.exceeded
}

// countUses makes each use of a schema cost a step. It wraps the check of the schema's format, which is the one hook
// that the validator calls before it descends.
func (l *workLimit) countUses(n node) {
	format := jsonschema.Format{Validate: func(any) error { return nil }}
	if n.Format != nil {
		format = *n.Format
	}
	// Branches and required keys are counted here: a branch of the wrong type fails before its own hook, and the
	// validator keeps an error for each missing key.
	cost := 1 + len(n.AllOf) + len(n.AnyOf) + len(n.OneOf) + len(n.Required)/8
	n.Format = &jsonschema.Format{Name: format.Name, Validate: func(value any) error {
		if !l.take(cost) {
			return errTooMuchWork
		}
		return format.Validate(value)
	}}
}

// compilePattern prefers Go's engine, whose time is linear. That lacks JavaScript's lookarounds,
// backreferences and \u escapes, which schemas may use.
func (l *workLimit) compilePattern(pattern string) (jsonschema.Regexp, error) {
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
	return backtracking{compiled, l}, nil
}

type backtracking struct {
	*regexp2.Regexp
	limit *workLimit
}

func (b backtracking) MatchString(text string) bool {
	if !b.limit.take(1) {
		return false
	}
	matches, err := b.Regexp.MatchString(text)
	b.limit.exceeded = err != nil
	return matches
}
