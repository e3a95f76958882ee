package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/draft"
)

var (
	// opensJSON matches the start of what is meant as JSON, valid or not. Other brackets are prose.
	opensJSON = regexp.MustCompile(`\A(\{\s*(["'“}#]|//|/\*|\.\.\.|[\pL\pN_$-]+\s*:)|\[\s*(["'“{\[\]]|//|/\*|(-?\d[\d.eE+-]*|true|false|null)\s*[,\]]))`)
	// continuesJSON matches what follows a value that is only a part of a larger one.
	continuesJSON = regexp.MustCompile(`\A\s*([}\]]|,\s*("[^"\n]*"\s*:|[{\[]))`)
)

// Find returns the JSON in a reply, exactly as it is written there, if it fits the schema. It may stand alone,
// in a fenced block or among sentences, and after reasoning.
//
// Find never chooses between two different values, and never takes a part of a broken one. Beside an error
// it returns the value that does not fit, or else the reply without its reasoning.
func (s *Schema) Find(reply string) (string, error) {
	text := trim(reply)
	if !json.Valid([]byte(text)) { // A string in the JSON may itself speak of a reasoning tag.
		text = trim(draft.WithoutReasoning(reply))
	}
	values, err := valuesIn(text)
	if err != nil {
		return text, err
	}
	if len(values) == 0 {
		return text, errors.New("it holds no JSON, so it must instead be one JSON value that fits the schema")
	}
	if values = slices.DeleteFunc(values, s.isEcho); len(values) == 0 {
		return text, errors.New("it only repeats the schema, so it must instead be one JSON value that fits the schema")
	}
	first := compact(values[0])
	if slices.ContainsFunc(values[1:], func(value string) bool { return compact(value) != first }) {
		return text, errors.New("it holds several different JSON values, so it must instead be one value and nothing else")
	}
	return values[0], s.Validate(values[0])
}

// isEcho reports whether a value is the schema itself, which small models repeat. It would pass if nothing is required.
func (s *Schema) isEcho(value string) bool {
	return s.text != "{}" && unescaped(compact(value)) == s.text
}

// valuesIn returns text if it is JSON, and otherwise the outermost objects and arrays in it. If there are none,
// it returns the other values that fill a fenced block.
func valuesIn(text string) (values []string, err error) {
	if json.Valid([]byte(text)) {
		return []string{text}, nil
	}
	for at := 0; at < len(text); at++ {
		if text[at] != '{' && text[at] != '[' || !opensJSON.MatchString(text[at:]) {
			continue
		}
		var value json.RawMessage
		if json.NewDecoder(strings.NewReader(text[at:])).Decode(&value) != nil {
			return nil, notJSON(text[at:])
		}
		before, after := strings.TrimRight(text[:at], " \t"), text[at+len(value):]
		switch {
		case isProse(before, string(value), after):
		case strings.HasSuffix(before, `":`) || continuesJSON.MatchString(after):
			return nil, errors.New("it is not valid JSON: its brackets do not pair up")
		default:
			values = append(values, string(value))
		}
		at += len(value) - 1
	}
	if len(values) == 0 {
		for _, block := range draft.Blocks(text) {
			if json.Valid([]byte(block.Text)) {
				values = append(values, trim(block.Text))
			}
		}
	}
	return values, nil
}

// isProse reports whether a value is a mark in a sentence, such as a footnote's [1] or a checkbox.
func isProse(before, value, after string) bool {
	after = strings.TrimLeft(after, " \t\r")
	startsLine := before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, ":")
	endsLine := after == "" || after[0] == '\n'
	return !strings.ContainsAny(value, `",`) && (!startsLine || !endsLine)
}

func trim(text string) string { return strings.Trim(text, "\ufeff \t\r\n") }

func compact(value string) string {
	var out bytes.Buffer
	_ = json.Compact(&out, []byte(value)) // The value is valid.
	return out.String()
}
