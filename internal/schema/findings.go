package schema

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Findings go into a job's record and the next prompt, so they are kept short.
const (
	maxFindings = 12
	maxRunes    = 300
	// maxCollected bounds the work on findings that would not be shown.
	maxCollected = 5000
)

var english = message.NewPrinter(language.English)

// findings lists what does not fit, field by field.
func findings(misfit *jsonschema.ValidationError) string {
	all := collect(nil, misfit, "")
	slices.Sort(all)
	if all = slices.Compact(all); len(all) > maxFindings {
		all = append(all[:maxFindings], "and more")
	}
	return strings.Join(all, "; ")
}

// collect appends the innermost causes of a misfit. The note follows each.
func collect(all []string, misfit *jsonschema.ValidationError, note string) []string {
	if len(all) >= maxCollected {
		return all
	}
	at := slices.Clip(misfit.InstanceLocation)
	each := func(names []string, problem string) []string {
		for _, name := range names {
			all = append(all, place(append(at, name))+": "+problem+note)
		}
		return all
	}
	switch k := misfit.ErrorKind.(type) {
	case *kind.Required:
		return each(k.Missing, "is missing")
	case *kind.AdditionalProperties:
		return each(k.Properties, "is not allowed")
	case *kind.PropertyNames:
		return append(all, fmt.Sprintf("%.60q is not allowed as a key%s", k.Property, note))
	case *kind.Contains, *kind.MinContains: // No one item is at fault.
		return append(all, place(at)+": "+describe(k)+note)
	case *kind.AnyOf, *kind.OneOf:
		note = " (for one of the alternatives)"
	}
	if len(misfit.Causes) == 0 {
		return append(all, place(at)+": "+describe(misfit.ErrorKind)+note)
	}
	for _, cause := range misfit.Causes {
		all = collect(all, cause, note)
	}
	return all
}

// describe words a problem. The validator's own words round numbers, and put a value of any length first.
func describe(problem jsonschema.ErrorKind) string {
	switch k := problem.(type) {
	case *kind.Minimum:
		return "must be at least " + decimal(k.Want)
	case *kind.Maximum:
		return "must be at most " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be above " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be below " + decimal(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + decimal(k.Want)
	case *kind.Pattern:
		return shorten("must match the pattern " + k.Want)
	case *kind.Format:
		return shorten(fmt.Sprintf("is not a valid %s: %v", k.Want, k.Err))
	case *kind.FalseSchema:
		return "is not allowed"
	}
	return shorten(problem.LocalizedString(english))
}

func decimal(number *big.Rat) string {
	digits, _ := number.FloatPrec()
	return shorten(number.FloatString(digits))
}

// place names a part of a value, as in sizes[2].width.
func place(at []string) string {
	var path strings.Builder
	for _, token := range at {
		if _, err := strconv.Atoi(token); err == nil {
			path.WriteString("[" + token + "]")
		} else if quoted := strconv.Quote(token); token == "" || len(quoted) > len(token)+2 {
			path.WriteString("[" + quoted + "]")
		} else {
			path.WriteString("." + token)
		}
	}
	return shorten(cmp.Or(strings.TrimPrefix(path.String(), "."), "the whole value"))
}

func shorten(text string) string {
	if short := fmt.Sprintf("%.*s", maxRunes, text); len(short) < len(text) {
		return short + "..."
	}
	return text
}
