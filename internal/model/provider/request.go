package provider

import (
	"encoding/json"
	"regexp"
	"strings"
	"unicode"
)

// ExtraBodyRule says, for an error message, what [ParseExtraBody] accepts.
const ExtraBodyRule = `a JSON object that does not set model or messages, such as {"service_tier": "flex"}`

// ParseExtraBody returns the fields that a user adds to each request. Empty text has none.
func ParseExtraBody(text string) (fields map[string]json.RawMessage, ok bool) {
	if text == "" {
		return nil, true
	}
	if json.Unmarshal([]byte(text), &fields) != nil {
		return nil, false
	}
	for name := range fields {
		// Servers that are written in Go match names in any case.
		if strings.EqualFold(name, "model") || strings.EqualFold(name, "messages") {
			return nil, false
		}
	}
	return fields, fields != nil
}

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

// ValidHeaders reports whether HTTP can carry every name and value.
func ValidHeaders(headers map[string]string) bool {
	for name, value := range headers {
		if !headerName.MatchString(name) || strings.ContainsFunc(value, unicode.IsControl) {
			return false
		}
	}
	return true
}
