package openai

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// strictKeywords and strictFormats are those that OpenAI's strict mode takes.
var (
	strictKeywords = strings.Fields(`$schema $defs $ref definitions title description type enum const anyOf properties required
		additionalProperties items minItems maxItems pattern format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf`)
	strictFormats = []string{"", "date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
)

// maxStrictDepth is how deep strict mode lets schemas nest.
const maxStrictDepth = 10

// A subschema holds the keywords that decide whether strict mode applies.
type subschema struct {
	Type        json.RawMessage            `json:"type"`
	Ref         string                     `json:"$ref"`
	Format      string                     `json:"format"`
	Required    []string                   `json:"required"`
	Additional  json.RawMessage            `json:"additionalProperties"`
	Items       json.RawMessage            `json:"items"`
	AnyOf       []json.RawMessage          `json:"anyOf"`
	Properties  map[string]json.RawMessage `json:"properties"`
	Defs        map[string]json.RawMessage `json:"$defs"`
	Definitions map[string]json.RawMessage `json:"definitions"`
}

// allowsStrict reports whether strict mode takes a schema as it stands: its root is an object, every object
// is closed and requires all its properties, and it has no other keywords than strictKeywords.
func allowsStrict(schema json.RawMessage) bool {
	var root subschema
	return json.Unmarshal(schema, &root) == nil && string(root.Type) == `"object"` && root.AnyOf == nil && isStrict(schema, 0)
}

func isStrict(schema json.RawMessage, depth int) bool {
	var keywords members
	var s subschema
	if depth > maxStrictDepth || json.Unmarshal(schema, &keywords) != nil || json.Unmarshal(schema, &s) != nil {
		return false
	}
	for keyword := range keywords {
		if !slices.Contains(strictKeywords, keyword) {
			return false
		}
	}
	switch {
	case s.Ref != "":
		return len(keywords) == 1
	case s.Type == nil && s.AnyOf == nil && keywords["enum"] == nil && keywords["const"] == nil,
		!slices.Contains(strictFormats, s.Format),
		s.allows("array") && s.Items == nil,
		(s.allows("object") || s.Properties != nil) && !s.isClosed():
		return false
	}
	children := s.AnyOf
	for _, named := range []map[string]json.RawMessage{s.Properties, s.Defs, s.Definitions} {
		children = slices.AppendSeq(children, maps.Values(named))
	}
	if s.Items != nil {
		children = append(children, s.Items)
	}
	return !slices.ContainsFunc(children, func(child json.RawMessage) bool { return !isStrict(child, depth+1) })
}

// allows reports whether the type, which may be a list, names this one.
func (s subschema) allows(name string) bool { return strings.Contains(string(s.Type), name) }

func (s subschema) isClosed() bool {
	return string(s.Additional) == "false" && slices.Equal(slices.Sorted(maps.Keys(s.Properties)), slices.Sorted(slices.Values(s.Required)))
}
