package taskfile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/spec"
)

// yamlNumber captures a decimal number's minus sign, whole part, fraction and exponent. 007 is none, since
// its zeros would be lost.
var yamlNumber = regexp.MustCompile(`^(?:\+|(-))?(0|[1-9]\d*)?(\.\d*)?([eE][+-]?\d+)?$`)

// typed returns v as JSON would hold it: a YAML number, true or false without quotes is a literal.
// A number keeps its digits.
func (v *value) typed() *value {
	if !v.unquoted {
		return v
	}
	literal := &value{kind: kindLiteral, line: v.line}
	switch v.text {
	case "true", "True", "TRUE", "false", "False", "FALSE":
		literal.text = strings.ToLower(v.text)
		return literal
	}
	parts := yamlNumber.FindStringSubmatch(v.text)
	if parts == nil {
		return v
	}
	sign, whole, fraction, exponent := parts[1], parts[2], strings.TrimSuffix(parts[3], "."), parts[4]
	if whole+fraction == "" {
		return v
	}
	literal.text = sign + cmp.Or(whole, "0") + fraction + exponent
	return literal
}

// strayKey finds the text that a comma has cut off in {price: 1,50}. Where any key is allowed, as in a row or
// a schema, nothing else would notice it.
func (v *value) strayKey() error {
	for _, item := range v.items {
		if err := item.strayKey(); err != nil {
			return err
		}
	}
	for _, m := range v.members {
		if m.stray {
			return errorAt(m.line, "YAML takes %s for a key; between { and }, put text that holds a comma in quotes", spec.Quote(m.key))
		}
		if err := m.strayKey(); err != nil {
			return err
		}
	}
	return nil
}

// missingQuotes finds the two places in a schema where text without quotes is read as nothing. The
// validator would refuse both, but could not name the cause.
func (v *value) missingQuotes() error {
	isNull := func(v *value) bool { return v.kind == kindNull }
	for _, item := range v.items {
		if err := item.missingQuotes(); err != nil {
			return err
		}
	}
	for _, m := range v.members {
		switch {
		case slices.Contains([]string{"const", "enum", "default", "examples"}, m.key): // These hold data.
			continue
		case m.key == "type" && (isNull(m.value) || slices.ContainsFunc(m.items, isNull)):
			return errorAt(m.line, `has nothing as a type; for the type "null", write the word in quotes`)
		case m.key == "$ref" && isNull(m.value):
			return errorAt(m.line, "has an empty $ref; put a value that starts with # in quotes")
		}
		if err := m.missingQuotes(); err != nil {
			return err
		}
	}
	return nil
}
