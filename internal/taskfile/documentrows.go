package taskfile

import (
	"errors"
	"fmt"
)

// checkRowsField checks the shape of a document's rows. The rows themselves are read after the tasks.
func checkRowsField(m member) error {
	switch m.kind {
	case kindList, kindNull:
		return m.strayKey()
	case kindText:
		return m.wrap(fmt.Errorf("%w; a file of rows is given with --rows", want("a list of objects", m.value)))
	}
	return m.wrap(want(`a list of objects, such as [{"column": "value"}]`, m.value))
}

// ownRows returns the rows that stand in doc, or nil if it has none or --rows replaces them.
func (l *loader) ownRows(src *source, doc document) entries {
	list := doc.head.get("rows")
	switch {
	case list.kind != kindList:
		return nil
	case l.options.Rows != "":
		src.notef("--rows replaces its own rows")
		return nil
	case doc.streamedRows != nil:
		return doc.streamedRows
	}
	return listed(list.items...)
}

// jsonRows streams the list under "rows" in a file's first object.
func jsonRows(src *source) entries {
	return func(yield func(*value, error) bool) {
		r := src.jsonReader()
		_, err := r.token() // The opening brace.
		if err == nil {
			_, err = r.topObject(skip, func(row *value) bool { return yield(row, nil) })
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}
