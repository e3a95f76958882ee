package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/server/remote"
)

// readOptions fills a struct from a JSON body. An empty body leaves it as it is.
func readOptions(r *http.Request, options any) error {
	body, err := remote.ReadBody(r)
	if body = bytes.TrimSpace(body); err != nil || len(body) == 0 {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(options)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		name := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:] // Without the name of an embedded struct.
		return fault.Invalidf("%q must be %s", name, kindNames[wrong.Type.Kind()])
	} else if ok || err == nil && decoder.InputOffset() < int64(len(body)) {
		return fault.Invalidf("the body must be one JSON object, or empty")
	} else if err != nil {
		return fault.Invalidf("cannot read the body as JSON options: %.200s; /openapi.json lists them", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

var kindNames = map[reflect.Kind]string{
	reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Float64: "a number", reflect.String: "a string",
	reflect.Slice: "a list", reflect.Struct: "an object",
}

// A positive is an option that the Client takes as unset when it is zero. A caller who writes zero or
// null means something else: an attempt counted from 0, or read from a field that is not there, must
// not approve whichever draft is held.
type positive[N int | float64] struct {
	value   N
	written bool
}

func (p *positive[N]) UnmarshalJSON(text []byte) error {
	p.written = true
	return json.Unmarshal(text, &p.value)
}

func (p *positive[N]) get(name string) (N, error) {
	if p.written && p.value == 0 {
		return 0, fault.Invalidf("%q must be above 0, or left out", name)
	}
	return p.value, nil
}

// optionalText reads an option that the Client takes as unset when it is empty. It refuses null and "",
// which must not approve whichever draft is held.
func optionalText(name string, raw json.RawMessage) (text string, err error) {
	if raw != nil && (json.Unmarshal(raw, &text) != nil || text == "") {
		return "", fault.Invalidf("%q must be a string that is not empty, or left out", name)
	}
	return text, nil
}

// number reads a query parameter that lies from least to most. It is zero if absent.
func number(r *http.Request, name string, least, most int) (int, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fault.Invalidf("%s is %.40q; give a whole number from %d to %d", name, text, least, most)
	}
	return n, nil
}

// oneOf reads a query parameter that has one of two values. It is the usual one if absent.
func oneOf[T ~string](r *http.Request, name string, usual, other T) (T, error) {
	switch value := T(r.URL.Query().Get(name)); value {
	case "", usual:
		return usual, nil
	case other:
		return other, nil
	default:
		return "", fault.Invalidf("%s is %.40q; give %s or %s", name, value, usual, other)
	}
}
