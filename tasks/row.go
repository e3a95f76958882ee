package tasks

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

// A Row is one line of a table, with its columns as written and in order. Its JSON is an object.
type Row []Cell

// A Cell is one value of a [Row].
type Cell struct {
	Column string
	// Value is the text that replaces {{Column}}.
	Value string
	// Literal marks a Value that is JSON other than a string: a number, true, null, a list.
	Literal bool
}

// MarshalJSON implements [json.Marshaler].
func (r Row) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	out.WriteByte('{')
	for i, cell := range r {
		if i > 0 {
			out.WriteByte(',')
		}
		if err := encoder.Encode(cell.Column); err != nil {
			return nil, err
		}
		out.WriteByte(':')
		if cell.Literal {
			out.WriteString(cell.Value)
		} else if err := encoder.Encode(cell.Value); err != nil {
			return nil, err
		}
	}
	out.WriteByte('}')
	return out.Bytes(), nil
}

// htmlUnescaper undoes the escapes that [json.Marshal] adds to the output of MarshalJSON. An escaped
// backslash is matched too, so that it is never taken for the start of another escape.
var htmlUnescaper = strings.NewReplacer(`\\`, `\\`, `\u0026`, "&", `\u003c`, "<", `\u003e`, ">", `\u2028`, "\u2028", `\u2029`, "\u2029")

// UnmarshalJSON implements [json.Unmarshaler]. Numbers keep their digits, and lists and objects have
// &, < and > as plain characters.
func (r *Row) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	opening, err := decoder.Token()
	if err != nil || opening == nil {
		return err
	}
	if opening != json.Delim('{') {
		return errors.New("a row must be an object of columns")
	}
	*r = Row{}
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return err
		}
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return err
		}
		column, _ := name.(string) // The decoder yields only strings as keys.
		cell := Cell{Column: column, Literal: raw[0] != '"'}
		if cell.Literal {
			cell.Value = htmlUnescaper.Replace(string(raw))
		} else if err := json.Unmarshal(raw, &cell.Value); err != nil {
			return err
		}
		*r = append(*r, cell)
	}
	return nil
}
