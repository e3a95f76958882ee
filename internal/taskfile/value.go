package taskfile

import (
	"encoding/json"
	"iter"
	"strings"

	"github.com/redraft/redraft/internal/spec"
)

const maxDepth = 64

// entries are the tasks or rows of a file. They go on after an error if the format allows it.
type entries = iter.Seq2[*value, error]

// A value is a piece of input in any format. Scalars stay as they were written until a field says
// what they are, so nothing is ever retyped.
type value struct {
	kind     kind
	unquoted bool // Of a YAML scalar, which may then be meant as a number, true or false.
	stray    bool // Of the null that YAML gives to "b" in {x: a, b}.
	line     int
	text     string   // Of text or a literal.
	items    []*value // Of a list.
	members  []member // Of an object, in order.
}

type kind int

const (
	kindNull    kind = iota
	kindText         // A JSON string, any YAML scalar, or a cell of a table.
	kindLiteral      // A JSON number, true or false.
	kindList
	kindObject
)

type member struct {
	key  string
	line int
	*value
}

// get returns the member called key, or a null. v may be nil.
func (v *value) get(key string) member {
	if v != nil {
		for _, m := range v.members {
			if m.key == key {
				return m
			}
		}
	}
	return member{value: &value{}}
}

func (v *value) has(key string) bool { return v.get(key).key != "" }

// unset reports whether v says nothing, and so leaves a default in place.
func (v *value) unset() bool {
	return len(v.items) == 0 && len(v.members) == 0 && strings.TrimSpace(v.text) == ""
}

// describe names v in a message.
func (v *value) describe() string {
	switch v.kind {
	case kindNull:
		return "nothing"
	case kindList:
		return "a list"
	case kindObject:
		return "an object"
	}
	return spec.Quote(v.text)
}

// repeatedKey refuses an object in which one member would silently replace another.
func (v *value) repeatedKey() error {
	first := make(map[string]int, len(v.members))
	for _, m := range v.members {
		switch line, seen := first[m.key]; {
		case seen && line == m.line:
			return errorAt(m.line, "%s is set twice", spec.Quote(m.key))
		case seen:
			return errorAt(m.line, "%s is set twice, first on line %d", spec.Quote(m.key), line)
		}
		first[m.key] = m.line
	}
	return nil
}

// writeJSON writes v compactly. Numbers keep their digits.
func (v *value) writeJSON(out *strings.Builder) {
	switch v = v.typed(); v.kind {
	case kindNull:
		out.WriteString("null")
	case kindLiteral:
		out.WriteString(v.text)
	case kindText:
		writeString(out, v.text)
	case kindList:
		out.WriteByte('[')
		for i, item := range v.items {
			if i > 0 {
				out.WriteByte(',')
			}
			item.writeJSON(out)
		}
		out.WriteByte(']')
	case kindObject:
		out.WriteByte('{')
		for i, m := range v.members {
			if i > 0 {
				out.WriteByte(',')
			}
			writeString(out, m.key)
			out.WriteByte(':')
			m.writeJSON(out)
		}
		out.WriteByte('}')
	}
}

func writeString(out *strings.Builder, text string) {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false) // A model reads this text.
	_ = encoder.Encode(text)     // Any string can be encoded.
	out.WriteString(strings.TrimSuffix(quoted.String(), "\n"))
}
