package taskfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// maxValues bounds the memory of one entry: "[0,0,0..." takes far more as values than as text.
const maxValues = 200_000

var errEntryTooLarge = errors.New("entry too large")

// A jsonReader reads values from a stream, with their lines, in memory bounded by one entry.
type jsonReader struct {
	decoder *json.Decoder
	input   io.Reader

	pending []byte // What the decoder has read past offset.
	offset  int64
	line    int // At offset, or 0 throughout if lines are not counted.

	bytesLeft, valuesLeft int // For the current entry.
}

func newJSONReader(input io.Reader, line int) *jsonReader {
	r := &jsonReader{input: input, line: line}
	r.decoder = json.NewDecoder(r)
	r.decoder.UseNumber()
	r.startEntry()
	return r
}

// parseJSON reads text that must hold exactly one value, and starts on the given line.
func parseJSON(text string, line int) (*value, error) {
	r := newJSONReader(strings.NewReader(text), line)
	v, err := r.next(0)
	if err != nil {
		return nil, err
	}
	return v, r.end()
}

func (r *jsonReader) startEntry() { r.bytesLeft, r.valuesLeft = maxRawBytes, maxValues }

// Read feeds the decoder.
func (r *jsonReader) Read(p []byte) (int, error) {
	if r.bytesLeft == 0 {
		return 0, errEntryTooLarge
	}
	n, err := r.input.Read(p[:min(len(p), r.bytesLeft)])
	r.bytesLeft -= n
	r.pending = append(r.pending, p[:n]...)
	return n, err
}

// countLines brings line up to where the decoder is.
func (r *jsonReader) countLines() {
	passed := r.decoder.InputOffset() - r.offset
	if r.line > 0 {
		r.line += bytes.Count(r.pending[:passed], []byte("\n"))
	}
	r.pending, r.offset = r.pending[passed:], r.offset+passed
}

// here places an error that has no line at the decoder's offset.
func (r *jsonReader) here(err error) error {
	if r.line > 0 {
		return err
	}
	return inPart(fmt.Sprint("near byte ", r.offset), err)
}

// token returns the next token and leaves line at it. There must be one.
func (r *jsonReader) token() (json.Token, error) {
	token, err := r.decoder.Token()
	r.countLines()
	return token, r.explain(err)
}

func (r *jsonReader) explain(err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return r.here(errorAt(r.line, "is not valid JSON: %v%s", syntax, jsonAdvice(syntax.Error())))
	}
	switch {
	case errors.Is(err, errEntryTooLarge):
		return r.here(tooLarge(r.line))
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errorAt(r.line, "is not valid JSON: it ends before a quote or a bracket is closed")
	}
	return err
}

// pythonWord matches the error for the first letter of NaN, None, Infinity or -Infinity.
var pythonWord = regexp.MustCompile(`'[NI]' (looking for beginning of value|in numeric literal)`)

// jsonAdvice names the likely fix for a syntax error.
func jsonAdvice(message string) string {
	switch {
	case strings.Contains(message, "in string"):
		return `; inside quotes, write \n for a line break, \t for a tab and \\ for a backslash`
	case pythonWord.MatchString(message):
		return "; JSON has no NaN, Infinity or None; write null, as pandas' to_json does, or put text in double quotes"
	case strings.Contains(message, "looking for beginning"):
		return "; JSON has text in double quotes, no comments, and no comma after the last item"
	case strings.Contains(message, " after "):
		return `; is a comma or a colon missing, or the \ before a quote inside text?`
	}
	return ""
}

// end makes sure that nothing follows.
func (r *jsonReader) end() error {
	_, err := r.decoder.Token()
	r.countLines()
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err == nil:
		return r.here(errorAt(r.line, "has more after the end of the JSON value"))
	}
	return r.explain(err)
}

func (r *jsonReader) next(depth int) (*value, error) {
	token, err := r.token()
	if err != nil {
		return nil, err
	}
	return r.from(token, depth)
}

// from reads the value that starts with token.
func (r *jsonReader) from(token json.Token, depth int) (*value, error) {
	if depth > maxDepth {
		return nil, r.here(errorAt(r.line, "is nested more than %d levels deep", maxDepth))
	}
	if r.valuesLeft--; r.valuesLeft < 0 {
		return nil, r.here(errorAt(r.line, "has more than 200,000 values in one task or row"))
	}
	v := &value{line: r.line}
	switch token := token.(type) {
	case string:
		v.kind, v.text = kindText, token
	case json.Number:
		v.kind, v.text = kindLiteral, token.String()
	case bool:
		v.kind, v.text = kindLiteral, strconv.FormatBool(token)
	case json.Delim:
		if token == '{' {
			return r.object(func(string) (*value, error) { return r.next(depth + 1) })
		}
		return r.list(depth)
	}
	return v, nil
}

func (r *jsonReader) list(depth int) (*value, error) {
	v := &value{kind: kindList, line: r.line}
	for r.decoder.More() {
		item, err := r.next(depth + 1)
		if err != nil {
			return nil, err
		}
		v.items = append(v.items, item)
	}
	_, err := r.token()
	return v, err
}

// object reads what follows an opening brace. read consumes the value of each key.
func (r *jsonReader) object(read func(key string) (*value, error)) (*value, error) {
	v := &value{kind: kindObject, line: r.line}
	for r.decoder.More() {
		token, err := r.token()
		if err != nil {
			return nil, err
		}
		m := member{line: r.line}
		m.key, _ = token.(string) // The decoder yields only strings as keys.
		if m.value, err = read(m.key); err != nil {
			return nil, err
		}
		v.members = append(v.members, m)
	}
	if _, err := r.token(); err != nil {
		return nil, err
	}
	return v, r.here(v.repeatedKey())
}
