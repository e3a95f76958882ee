package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/textutil"
)

// The keywords of JSON Schema, by what they hold.
var (
	references   = strings.Fields("$ref $dynamicRef $recursiveRef $schema")
	holdsNamed   = strings.Fields("properties patternProperties $defs definitions dependentSchemas dependencies")
	holdsSchemas = strings.Fields("allOf anyOf oneOf not if then else items prefixItems additionalItems contains " +
		"additionalProperties propertyNames unevaluatedItems unevaluatedProperties")
	holdsValues = strings.Fields("type enum const format required pattern title description $id $comment dependentRequired " +
		"minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems uniqueItems minProperties maxProperties")
	keywords = slices.Concat(references, holdsNamed, holdsSchemas, holdsValues)
)

// checkIsSchema refuses what people give in place of a schema, which would let every reply pass.
func checkIsSchema(document any) error {
	const example = `{"type": "object", "properties": {"color": {"type": "string"}}}`
	object, ok := document.(map[string]any)
	if !ok {
		return errors.New("must be a JSON object, such as " + example)
	}
	has := func(key string) bool { return object[key] != nil }
	// An example of a product is likely to have a title and a description.
	hasRule := func(key string) bool { return has(key) && key != "title" && key != "description" }
	switch {
	case has("schema") && !has("type") && !has("properties"):
		return errors.New(`is a provider's wrapper; give only what stands under "schema"`)
	case len(object) > 0 && !slices.ContainsFunc(keywords, hasRule):
		return errors.New("has no keyword of JSON Schema that sets a rule, so every reply would fit; write one such as " + example)
	}
	return nil
}

// checkSpelling refuses a key that is nearly a keyword. JSON Schema ignores it, so the rule that its author
// meant would never hold. Other unknown keys are annotations, and stay.
func checkSpelling(parts []part) error {
	for _, part := range parts {
		for _, key := range slices.Sorted(maps.Keys(part.keywords)) {
			if meant := nearKeyword(key); meant != "" {
				return fmt.Errorf("at #%.200s/%s: no such keyword, so it would be ignored; did you mean %q?", part.pointer, key, meant)
			}
		}
	}
	return nil
}

// exemptFromSpelling lists the keywords that a key may resemble: those that constrain nothing, and those that are one
// typo away from a usual annotation.
var exemptFromSpelling = strings.Fields("$id $schema $comment title description if then else not")

// nearKeyword returns the keyword from which key differs only in case, underscores and one slip, if any.
func nearKeyword(key string) string {
	const longest = 40 // Bounds the quadratic comparison.
	if len(key) > longest || slices.Contains(keywords, key) {
		return ""
	}
	plain := strings.ToLower(strings.ReplaceAll(key, "_", ""))
	for _, keyword := range keywords {
		if !slices.Contains(exemptFromSpelling, keyword) && textutil.Distance(plain, strings.ToLower(keyword)) <= 1 {
			return keyword
		}
	}
	return ""
}
