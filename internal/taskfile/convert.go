package taskfile

import (
	"fmt"
	"strings"
)

func want(what string, v *value) error {
	return fmt.Errorf("must be %s, not %s", what, v.describe())
}

// asText refuses JSON's true and numbers: "check": true would be a command that always passes.
func (v *value) asText() (string, error) {
	if v.kind != kindText {
		return "", want("text in quotes", v)
	}
	return v.text, nil
}

func (v *value) asWord() (string, error) {
	text, err := v.asText()
	return strings.TrimSpace(text), err
}

func (v *value) asLevel() (string, error) {
	word, err := v.asWord()
	return strings.ToLower(word), err
}

// asName takes a number too, as it was written, since names are often ids.
func (v *value) asName() (string, error) {
	if v.kind == kindLiteral && v.text != "true" && v.text != "false" {
		return v.text, nil
	}
	return v.asWord()
}

// asNames takes a list, or one name alone. The result is never nil.
func (v *value) asNames() ([]string, error) {
	items := v.items
	if v.kind != kindList {
		items = []*value{v}
	}
	names := make([]string, len(items))
	for i, item := range items {
		var err error
		if names[i], err = item.asName(); err != nil {
			return nil, want("a list of names", item)
		}
	}
	return names, nil
}

// asPaths also takes what fits in a cell: a list in JSON, or paths between semicolons or on lines.
func (v *value) asPaths() ([]string, error) {
	if v = v.embedded(); v.kind != kindText {
		return v.asNames()
	}
	var paths []string
	for path := range strings.FieldsFuncSeq(v.text, func(r rune) bool { return r == ';' || r == '\n' }) {
		if path = strings.TrimSpace(path); path != "" {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func (v *value) asFiles() (map[string]string, error) {
	if v = v.embedded(); v.kind != kindObject {
		return nil, want(`file names with their content, such as {"test.py": "..."}`, v)
	}
	files := make(map[string]string, len(v.members))
	for _, m := range v.members {
		if m.kind != kindText && m.kind != kindNull {
			return nil, fmt.Errorf("the content of %.60q %w", m.key, want("text", m.value))
		}
		files[m.key] = m.text
	}
	return files, nil
}

// embedded returns the list or object that v's text spells in JSON, or else v.
func (v *value) embedded() *value {
	if v.kind == kindText {
		if inner, err := parseJSON(v.text, v.line); err == nil && (inner.kind == kindList || inner.kind == kindObject) {
			return inner
		}
	}
	return v
}

// asBool knows the words that spreadsheets write for TRUE and FALSE in the languages of
// Windows-1252.
func (v *value) asBool() (bool, error) {
	switch strings.ToLower(strings.TrimSpace(v.text)) {
	case "true", "t", "yes", "y", "on", "1", "1.0", "verdadeiro", "verdadero", "vrai", "wahr", "vero", "waar", "sim", "sí", "oui", "ja":
		return true, nil
	case "false", "f", "no", "n", "off", "0", "0.0", "falso", "faux", "falsch", "onwaar", "não", "non", "nein", "nee":
		return false, nil
	}
	return false, want("true or false", v)
}
