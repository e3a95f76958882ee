package taskfile

import (
	"errors"
	"slices"
	"strings"
)

// refuseDataFrame catches a whole table that is stored as one JSON object, as pandas does by default.
// It would otherwise be paid for as a single row.
func refuseDataFrame(src *source, form format, all entries) error {
	if !strings.HasPrefix(strings.TrimSpace(src.head()), "{") {
		return nil
	}
	var only *value
	for entry, err := range all {
		if only != nil || err != nil {
			return nil //nolint:nilerr // The error shows again when the rows are read.
		}
		only = entry
	}
	if only == nil || !only.isDataFrame(form) {
		return nil
	}
	return errors.New(`is one object that holds a whole table, as when it is stored by column or by index; ` +
		`save a list of rows (in pandas: to_json(orient="records")), or put [ ] around it if it is one row`)
}

func (v *value) isDataFrame(form format) bool {
	if v.get("data").kind == kindList && (v.get("columns").kind == kindList || v.get("schema").has("fields")) {
		return true // pandas calls these "split" and "table".
	}
	if len(v.members) == 0 {
		return false
	}
	first := v.members[0].value
	if form == formatJSONL && len(v.members) == 1 && first.kind == kindList {
		return false // A line such as {"messages": [...]} is a row.
	}
	return !slices.ContainsFunc(v.members, func(m member) bool { return !sameShape(first, m.value) })
}

// sameShape reports whether a and b are lists of one length, or objects with the same number of keys.
func sameShape(a, b *value) bool {
	return a.kind == b.kind && len(a.items)+len(a.members) > 0 && len(a.items) == len(b.items) && len(a.members) == len(b.members)
}
