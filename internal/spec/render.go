package spec

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/redraft/redraft/tasks"
)

// Render returns template with each {{column}} replaced by the row's value, in the fields that
// [TaskFields] marks as Templated. Values are never scanned for placeholders,
// and the template is not changed.
//
// The error joins a [*FieldError] for each name that is no column, for a result past
// [MaxTaskBytes], which is found before it is built, and for an unsafe file name.
func Render(template tasks.Spec, row tasks.Row) (tasks.Spec, error) {
	var p problems
	size := Size(template)
	eachText(template, func(field, text string) string {
		size -= len(text)
		p.add(field, expand(text, row, func(piece string) { size += len(piece) }))
		return text
	})
	if size > MaxTaskBytes {
		p.tooLarge(size)
	}
	if len(p) > 0 {
		return tasks.Spec{}, p.err()
	}

	rendered := eachText(template, func(_, text string) string {
		if !strings.Contains(text, "{{") {
			return text
		}
		var out strings.Builder
		expand(text, row, func(piece string) { out.WriteString(piece) })
		return out.String()
	})
	for _, f := range TaskFields {
		// A name that a row has made empty is refused here, since Validate would take it for unset.
		if f.Value.Kind == FileName && f.Templated && f.IsSet(&template) && !p.fileName(f.Name, f.reflect(&rendered).String()) {
			return tasks.Spec{}, p.err()
		}
	}
	return rendered, nil
}

// eachText returns a copy of s in which change has replaced every text that a row fills in: a string,
// each item of a list, and the content, but not the name, of each file.
func eachText(s tasks.Spec, change func(field, text string) string) tasks.Spec {
	for _, f := range TaskFields {
		if !f.Templated {
			continue
		}
		switch value := f.Value.In(&s).(type) {
		case *string:
			*value = change(f.Name, *value)
		case *[]string:
			*value = slices.Clone(*value)
			for i, item := range *value {
				(*value)[i] = change(f.Name, item)
			}
		case *map[string]string:
			if len(*value) == 0 {
				continue
			}
			*value = maps.Clone(*value)
			for _, name := range slices.Sorted(maps.Keys(*value)) {
				(*value)[name] = change(f.Name, (*value)[name])
			}
		}
	}
	return s
}

// fold makes names equal that differ only in case, outer spaces or how accents are composed.
func fold(name string) string { return strings.ToLower(norm.NFC.String(strings.TrimSpace(name))) }
