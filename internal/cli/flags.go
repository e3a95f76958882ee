package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/redraft/redraft/internal/settings"
)

// A checkedFlag refuses a bad value as it is parsed, so the error names the flag.
type checkedFlag[T comparable] struct {
	value *T
	kind  string
	parse func(string) (T, error)
}

func (f checkedFlag[T]) Type() string { return f.kind }

func (f checkedFlag[T]) String() string {
	var unset T
	if *f.value == unset {
		return ""
	}
	return fmt.Sprint(*f.value)
}

func (f checkedFlag[T]) Set(text string) (err error) {
	*f.value, err = f.parse(text)
	return err
}

func countFlag(value *int) pflag.Value {
	return checkedFlag[int]{value, "N", func(text string) (int, error) {
		if n, err := strconv.Atoi(text); err == nil && n > 0 {
			return n, nil
		}
		return 0, errors.New("give a whole number, 1 or more")
	}}
}

func dollarsFlag(value *float64) pflag.Value {
	return checkedFlag[float64]{value, "USD", func(text string) (float64, error) {
		if usd, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64); err == nil && usd > 0 {
			return usd, nil
		}
		return 0, errors.New("give an amount in dollars above 0, such as 5 or 0.50")
	}}
}

// durationFlag also takes days.
func durationFlag(value *time.Duration) pflag.Value {
	return checkedFlag[time.Duration]{value, "TIME", func(text string) (time.Duration, error) {
		if d, err := settings.ParseDuration(text); err == nil && d >= 0 {
			return max(d, time.Nanosecond), nil // Zero would mean that the flag is not set.
		}
		return 0, errors.New("give a time such as 45s, 12h or 30d")
	}}
}

// onceFlag refuses a second use. People repeat such a flag to add to its value, and the last would silently win.
func onceFlag(value *string) pflag.Value {
	return checkedFlag[string]{value, "TEXT", func(text string) (string, error) {
		if *value != "" {
			return "", errors.New("give this flag only once, with everything in one value")
		}
		return text, nil
	}}
}

// nonEmptyFlag refuses the empty text of an unset shell variable, which would pass for no flag at all. An empty
// --digest, for one, must not approve whichever draft is held.
func nonEmptyFlag(value *string, kind, refusal string) pflag.Value {
	return checkedFlag[string]{value, kind, func(text string) (string, error) {
		if text == "" {
			return "", errors.New(refusal)
		}
		return text, nil
	}}
}

// pathFlag refuses an empty text as [nonEmptyFlag] does, and a second use.
func pathFlag(value *string) pflag.Value {
	return checkedFlag[string]{value, "PATH", func(text string) (string, error) {
		switch {
		case text == "":
			return "", errors.New("the path is empty; give one, or leave the flag out")
		case *value != "":
			return "", errors.New("give this flag only once; it takes one path")
		}
		return text, nil
	}}
}

// A choice is a flag that takes one of a few words.
type choice struct {
	checkedFlag[string]
	among []string
}

func choiceFlag(value *string, among ...string) pflag.Value {
	return choice{checkedFlag[string]{value, strings.Join(among, "|"), func(text string) (string, error) {
		if !slices.Contains(among, text) {
			return "", errors.New("give one of " + strings.Join(among, ", "))
		}
		return text, nil
	}}, among}
}

// optionalFlag leaves value nil unless the flag is given, since zero is a value too.
func optionalFlag(value **int) pflag.Value {
	return checkedFlag[*int]{value, "N", func(text string) (*int, error) {
		if n, err := strconv.Atoi(text); err == nil {
			return &n, nil
		}
		return nil, errors.New("give a whole number")
	}}
}
