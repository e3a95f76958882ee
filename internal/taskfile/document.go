package taskfile

// A document is a task file in any format.
type document struct {
	// head holds the batch fields and the defaults. It is nil for a bare list, and for a task without batch fields.
	head    *value
	entries entries
	// streamedRows stands in for the items of "rows", where the reader has not kept them.
	streamedRows entries
}

func isDocument(top *value) bool { return top.has("tasks") || top.has("steps") }

func readDocument(src *source, form format) (document, error) {
	switch form {
	case formatJSON:
		return jsonDocument(src)
	case formatJSONL:
		return document{entries: eachLine(src, parseJSON)}, nil
	case formatYAML:
		return yamlDocument(src)
	case formatTable:
		table, err := openTaskTable(src)
		return document{entries: table.entries}, err
	}
	return document{entries: eachLine(src, textTask)}, nil
}

func yamlDocument(src *source) (document, error) {
	top, err := parseYAML(src)
	switch {
	case err != nil:
		return document{}, err
	case isDocument(top) && top.has("steps"):
		return document{head: top, entries: listed(top.get("steps").items...)}, nil
	case isDocument(top):
		return document{head: top, entries: listed(top.get("tasks").items...)}, nil
	case top.kind == kindList || top.kind == kindNull:
		return document{entries: listed(top.items...)}, nil
	}
	return document{entries: listed(top)}, nil
}

func listed(items ...*value) entries {
	return func(yield func(*value, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}
