package taskfile

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
)

// errStopped ends a walk whose visitor has seen enough.
var errStopped = errors.New("stopped")

// skip is the visitor that reads past a list.
func skip(*value) bool { return true }

// jsonDocument finds the shape of a JSON task file. A document's settings may follow its tasks and rows,
// so this reads past them once without keeping any.
func jsonDocument(src *source) (document, error) {
	doc := document{entries: jsonEntries(src, true)}
	r := src.jsonReader()
	if token, err := r.token(); err != nil || token != json.Delim('{') {
		return doc, err
	}
	doc.streamedRows = jsonRows(src)
	top, err := r.topObject(skip, skip)
	if err == nil && isDocument(top) {
		doc.head = top
	}
	return doc, err
}

// jsonEntries streams a list, or objects one after another. With documents set, the first object
// may hold the list under "tasks" or "steps".
func jsonEntries(src *source, documents bool) entries {
	src.oneLine = isOneLine(src.text())
	return func(yield func(*value, error) bool) {
		err := src.jsonReader().walk(documents, func(entry *value) bool { return yield(entry, nil) })
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

func (s *source) jsonReader() *jsonReader {
	if s.oneLine {
		return newJSONReader(s.text(), 0)
	}
	return newJSONReader(s.text(), 1)
}

// isOneLine reports whether only blanks follow the first line break, if there is one.
func isOneLine(text io.Reader) bool {
	r := bufio.NewReaderSize(text, headBytes)
	for err := bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		_, err = r.ReadSlice('\n') // Any other failure shows again in the full reading.
	}
	rest, _ := r.Peek(headBytes)
	return len(rest) < headBytes && isBlank(string(rest))
}

func (r *jsonReader) walk(documents bool, visit func(*value) bool) error {
	token, err := r.token()
	if err != nil {
		return err
	}
	var entry *value
	switch {
	case token == json.Delim('['):
		if err := r.streamList(visit); err != nil {
			return err
		}
		return r.end()
	case token == json.Delim('{') && documents:
		if entry, err = r.topObject(visit, skip); err == nil && isDocument(entry) {
			return r.end()
		}
	default:
		entry, err = r.from(token, 0)
	}

	for ; err == nil; entry, err = r.from(token, 0) {
		if !visit(entry) {
			return errStopped
		}
		r.startEntry()
		token, err = r.decoder.Token()
		r.countLines()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return r.explain(err)
		}
	}
	return err
}

// topObject reads an object, but hands the items of its tasks or steps to visitTask and those of its
// rows to visitRow, and leaves empty lists in their place.
func (r *jsonReader) topObject(visitTask, visitRow func(*value) bool) (*value, error) {
	visitors := map[string]func(*value) bool{"tasks": visitTask, "steps": visitTask, "rows": visitRow}
	return r.object(func(key string) (*value, error) {
		token, err := r.token()
		if err != nil {
			return nil, err
		}
		visit := visitors[key]
		if visit == nil || token != json.Delim('[') {
			return r.from(token, 1)
		}
		// Each item has its own limits, so restore what was left of the outer object's after the list.
		bytesLeft, valuesLeft := r.bytesLeft, r.valuesLeft-1
		defer func() { r.bytesLeft, r.valuesLeft = bytesLeft, valuesLeft }()
		list := &value{kind: kindList, line: r.line}
		return list, r.streamList(visit)
	})
}

// streamList reads what follows an opening bracket.
func (r *jsonReader) streamList(visit func(*value) bool) error {
	for r.startEntry(); r.decoder.More(); r.startEntry() {
		entry, err := r.next(0)
		if err != nil {
			return err
		}
		if !visit(entry) {
			return errStopped
		}
	}
	_, err := r.token()
	return err
}
