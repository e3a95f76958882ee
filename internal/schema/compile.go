package schema

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// base is the address under which the compiler knows a schema. It leads nowhere.
const base = "redraft:///output_schema"

// build compiles the document, and the definitions in it that nothing uses.
func (s *Schema) build(document any) (err error) {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // It knows no scheme, so it loads nothing.
	compiler.UseRegexpEngine(s.limit.compilePattern)
	compiler.AssertFormat()
	if err = compiler.AddResource(base, document); err != nil {
		return err
	}
	parts := partsOf(document, "")
	if err = checkSpelling(parts); err != nil {
		return err
	}
	var all []*jsonschema.Schema
	for _, part := range parts {
		compiled, err := compiler.Compile(base + "#" + (&url.URL{Fragment: part.pointer}).EscapedFragment())
		if err != nil {
			return explain(err, parts)
		}
		all = append(all, compiled)
	}
	s.root, all = all[0], reachable(all, children)
	if cycle := findCycle(all); cycle != nil {
		return fmt.Errorf("at #%s: refers to itself in a circle; refer back only from under properties or items", pointerOf(cycle))
	}
	for _, part := range all {
		s.limit.countUses(part)
	}
	return nil
}

// A part is a schema within the document.
type part struct {
	pointer  string
	keywords map[string]any
}

// partsOf lists a schema and then those within it.
func partsOf(value any, pointer string) (parts []part) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			parts = append(parts, partsOf(item, pointer+"/"+strconv.Itoa(i))...)
		}
	case map[string]any:
		parts = []part{{pointer, value}}
		for _, keyword := range holdsSchemas {
			parts = append(parts, partsOf(value[keyword], pointer+"/"+keyword)...)
		}
		for _, keyword := range holdsNamed {
			named, _ := value[keyword].(map[string]any)
			for _, name := range slices.Sorted(maps.Keys(named)) {
				parts = append(parts, partsOf(named[name], pointer+"/"+keyword+"/"+escapeToken(name))...)
			}
		}
	}
	return parts
}

// explain rewrites an error of the compiler so that it gives the place and the fix.
func explain(err error, parts []part) error {
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return externalRefError(load.URL, parts)
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if misfit, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			return fmt.Errorf("is not a valid JSON Schema: %s", findings(misfit))
		}
	}
	if missing, ok := errors.AsType[*jsonschema.JSONPointerNotFoundError](err); ok {
		return fmt.Errorf("has a $ref to %.200q, which is not in the schema; define it, or correct the name", strings.TrimPrefix(missing.URL, base))
	}
	return fmt.Errorf("is not a valid JSON Schema: %s", shorten(strings.ReplaceAll(err.Error(), base, "")))
}

// externalRefError is the error for a schema that needs what is at an address.
func externalRefError(address string, parts []part) error {
	const fix = `Redraft reads no file or address; copy that schema under "$defs" and refer to "#/$defs/NAME"`
	for _, part := range parts {
		for _, keyword := range references {
			written, _ := part.keywords[keyword].(string)
			if target, _, _ := strings.Cut(written, "#"); target == "" || path.Base(target) != path.Base(address) {
				continue
			}
			if keyword == "$schema" {
				return fmt.Errorf("at #%s/$schema: %.200q is not a draft of JSON Schema; leave it out, or write %q", part.pointer, written, jsonschema.Draft2020)
			}
			return fmt.Errorf("at #%s/%s: %.200q is outside the schema, and %s", part.pointer, keyword, written, fix)
		}
	}
	return fmt.Errorf("refers to %.200q, and %s", address, fix)
}
