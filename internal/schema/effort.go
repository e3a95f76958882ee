package schema

import (
	"errors"
	"regexp"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	// A validation may apply baseSteps schemas, and stepsPerByte more for each byte of the value.
	baseSteps    = 200_000
	stepsPerByte = 2
	// patternTime is for all the matches of one validation that need backtracking.
	patternTime = 2 * time.Second
)

var errSpent = errors.New("too much work")

// An effort bounds one validation. A few nested alternatives, or one pattern, can otherwise take years.
type effort struct {
	steps int
	time  time.Duration
}

func (e *effort) reset(bytes int) { e.steps, e.time = baseSteps+stepsPerByte*bytes, patternTime }

func (e *effort) spent() bool { return e.steps < 0 || e.time < 0 }

// meter makes each use of a schema cost a step. It stands in for the schema's format, which is the one
// hook that the validator calls before it descends.
func (e *effort) meter(n node) {
	format := jsonschema.Format{Validate: func(any) error { return nil }}
	if n.Format != nil {
		format = *n.Format
	}
	cost := 1 + len(n.AllOf) + len(n.AnyOf) + len(n.OneOf) // A branch of the wrong type never reaches its own hook.
	n.Format = &jsonschema.Format{Name: format.Name, Validate: func(value any) error {
		if e.steps -= cost; e.spent() {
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
	compiled.MatchTimeout = patternTime
	return backtracking{compiled, e}, nil
}

type backtracking struct {
	*regexp2.Regexp
	effort *effort
}

func (b backtracking) MatchString(text string) bool {
	if b.effort.spent() {
		return false
	}
	start := time.Now()
	matches, err := b.Regexp.MatchString(text)
	if b.effort.time -= time.Since(start); err != nil {
		b.effort.time = -1
	}
	return matches
}
