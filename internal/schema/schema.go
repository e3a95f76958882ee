// Package schema checks replies against a task's JSON Schema: it compiles the schema, finds the JSON in a reply,
// and says where that does not fit. It reads no file and no address.
//
// Errors are clauses for a person or a model to read. Those about a schema follow the field's name, and
// those about a reply begin with "it".
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// MaxBytes is the most that a schema may take, without the space between its tokens.
const MaxBytes = 64 << 10

// maxEscaped is the size of such a schema if every byte is written as a \u escape.
const maxEscaped = 6 * MaxBytes

// A Schema is compiled, and safe for concurrent use.
type Schema struct {
	text string
	root *jsonschema.Schema

	// order has the rank of each member of the schema's text, by JSON Pointer.
	order map[string]int

	// mu lets one validation run at a time, since they share limit.
	mu    sync.Mutex
	limit workLimit
}

type cacheEntry struct {
	schema *Schema
	err    error
}

// cache spares the jobs of a batch from each compiling the schema that they share.
var cache, _ = lru.New[string, cacheEntry](64) // Only a size below 1 is an error.

// Compile returns the schema that text holds. Without "$schema" it is of draft 2020-12.
func Compile(text json.RawMessage) (*Schema, error) {
	result, found := cache.Get(string(text))
	if !found {
		result.schema, result.err = compile(text)
		if len(text) <= maxEscaped {
			cache.Add(string(text), result)
		}
	}
	return result.schema, result.err
}

func compile(text []byte) (*Schema, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, text); err != nil {
		return nil, fmt.Errorf("is not valid JSON: %s", syntaxProblem(string(text)))
	}
	s, order := &Schema{text: compact.String()}, map[string]int{}
	if len(s.text) <= maxEscaped {
		s.text = unescaped(s.text)
	}
	if len(s.text) > MaxBytes {
		return nil, fmt.Errorf("is %d bytes, and the limit is %d KiB; shorten its descriptions and lists", len(s.text), MaxBytes>>10)
	}
	document, err := parse(s.text, order)
	if err != nil {
		return nil, err
	}
	if err = checkIsSchema(document); err != nil {
		return nil, err
	}
	if err = s.build(document); err != nil {
		return nil, err
	}
	s.order = order
	return s, nil
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// unescaped writes the \u escapes of valid JSON as letters, which a model reads better. Storing a task adds some.
func unescaped(text string) string {
	return jsonString.ReplaceAllStringFunc(text, func(literal string) string {
		var value string
		if !strings.Contains(literal, `\u`) || !utf8.ValidString(literal) || json.Unmarshal([]byte(literal), &value) != nil {
			return literal
		}
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value) // Any string can be encoded.
		return strings.TrimSpace(out.String())
	})
}

// String returns the schema as it was written, without the space between its tokens or needless escapes.
func (s *Schema) String() string { return s.text }

// Validate says why text is not one JSON value that fits the schema, or returns nil.
func (s *Schema) Validate(text string) error {
	if !json.Valid([]byte(text)) {
		return notJSON(text)
	}
	value, err := parse(text, nil)
	if err != nil {
		return fmt.Errorf("it %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limit.reset()
	err = s.root.Validate(value)
	if s.limit.exceeded {
		return errors.New("it takes too long to check against the schema, so it must be shorter or less deeply nested")
	}
	if misfit, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return fmt.Errorf("it does not fit the schema: %s", findings(misfit))
	}
	return err
}

func notJSON(text string) error { return fmt.Errorf("it is not valid JSON: %s", syntaxProblem(text)) }
