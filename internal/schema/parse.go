package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// These bound the validator, which recurses, keeps an error for each value and computes with exact fractions.
const (
	maxDepth  = 64
	maxValues = 100_000
	maxDigits = 1000
)

// parse decodes valid JSON, and keeps the digits of its numbers. It refuses a key that is given twice, since
// readers differ on which counts. Unless order is nil, it receives the rank of each member, by JSON Pointer.
func parse(text string, order map[string]int) (any, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("is not valid UTF-8")
	}
	p := parser{Decoder: json.NewDecoder(strings.NewReader(text)), order: order}
	p.UseNumber()
	return p.value(nil)
}

type parser struct {
	*json.Decoder
	order  map[string]int
	values int
}

func (p *parser) value(at []string) (any, error) {
	if len(at) > maxDepth {
		return nil, fmt.Errorf("is nested more than %d levels deep", maxDepth)
	}
	if p.values++; p.values > maxValues {
		return nil, fmt.Errorf("has more than %d values", maxValues)
	}
	token, err := p.Token()
	switch token {
	case json.Delim('{'):
		return p.object(at)
	case json.Delim('['):
		return p.array(at)
	}
	if number, ok := token.(json.Number); ok && isHuge(string(number)) {
		return nil, fmt.Errorf("has a number of more than %d digits at %s", maxDigits, place(at))
	}
	return token, err
}

func (p *parser) object(at []string) (any, error) {
	object := map[string]any{}
	for p.More() {
		token, err := p.Token()
		if err != nil {
			return nil, err
		}
		key, _ := token.(string)
		member := append(at, key)
		if _, twice := object[key]; twice {
			return nil, fmt.Errorf("gives %s twice", place(member))
		}
		if p.order != nil {
			p.order[pointerTo(member)] = len(p.order)
		}
		if object[key], err = p.value(member); err != nil {
			return nil, err
		}
	}
	_, err := p.Token()
	return object, err
}

func (p *parser) array(at []string) (any, error) {
	array := []any{}
	for p.More() {
		item, err := p.value(append(at, strconv.Itoa(len(array))))
		if err != nil {
			return nil, err
		}
		array = append(array, item)
	}
	_, err := p.Token()
	return array, err
}

func isHuge(number string) bool {
	digits, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	power, _ := strconv.Atoi(exponent) // Out of range, it is the nearest int.
	return len(digits) > maxDigits || power > maxDigits || power < -maxDigits
}

func pointerTo(at []string) (pointer string) {
	for _, token := range at {
		pointer += "/" + escapeToken(token)
	}
	return pointer
}

// syntaxProblem says what is wrong with text that is not valid JSON, and where.
func syntaxProblem(text string) string {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !ok {
		return "it cannot be read"
	}
	before := text[:syntax.Offset]
	near := strings.ToValidUTF8(before[max(0, len(before)-30):], "")
	return fmt.Sprintf("%v, on line %d at %q", syntax, 1+strings.Count(before, "\n"), near)
}
