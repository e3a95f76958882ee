package spec

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/tasks"
)

// Render returns template with each {{column}} replaced by the row's value, in the fields that
// [TaskFields] marks as Templated. Values are never scanned for placeholders,
// and the template is not changed. ContextFiles and Attachments are left to the taskpath package, because
// what they stand for depends on the disk.
//
// The error joins a [*FieldError] for each name that is no column, for a result past
// [MaxTaskBytes], which is found before it is built, and for an unsafe file name.
func Render(template tasks.Spec, row tasks.Row) (tasks.Spec, error) {
	var p problems
	size, contextFiles, attachments := Size(template), template.ContextFiles, template.Attachments
	template.ContextFiles, template.Attachments = nil, nil
	eachText(template, func(field, text string) string {
		size -= len(text)
		p.add(field, expand(text, row, writerFor(field), func(piece string) { size += len(piece) }))
		return text
	})
	if size > MaxTaskBytes {
		p.tooLarge(size)
	}
	if len(p) > 0 {
		return tasks.Spec{}, p.err()
	}

	rendered := eachText(template, func(field, text string) string {
		if !strings.Contains(text, "{{") {
			return text
		}
		var out strings.Builder
		expand(text, row, writerFor(field), func(piece string) { out.WriteString(piece) })
		return out.String()
	})
	rendered.ContextFiles, rendered.Attachments = contextFiles, attachments
	rendered.OutputFile, rendered.OutputFiles = dropInnerDots(rendered.OutputFile), tidyPaths(rendered.OutputFiles)
	for _, f := range TaskFields {
		// A name that a row has made empty is refused here, since Validate would take it for unset.
		if f.Value.Kind == FileName && f.Templated && f.IsSet(&template) && !p.fileName(f.Name, f.reflect(&rendered).String()) {
			return tasks.Spec{}, p.err()
		}
	}
	return rendered, nil
}

// Fill replaces each {{column}} in one text of a field with what write makes of the row's cell.
// The error is a [*FieldError].
func Fill(field, text string, row tasks.Row, write func(tasks.Cell) string) (string, error) {
	var p problems
	var out strings.Builder
	p.add(field, expand(text, row, write, func(piece string) {
		if out.Len() <= MaxTaskBytes {
			out.WriteString(piece)
		}
	}))
	if out.Len() > MaxTaskBytes {
		p.add(field, "is filled in to over "+SizeLimit)
	}
	return out.String(), p.err()
}

// LiteralName writes a value into a glob, where it stands only for itself.
func LiteralName(cell tasks.Cell) string { return change.Escape(cell.Value) }

func writerFor(field string) func(tasks.Cell) string {
	if field == "output_files" {
		return LiteralName
	}
	return func(cell tasks.Cell) string { return cell.Value }
}

// TidiesOutputFile reports whether [Render] drops a "." from inside the output file's name. A process
// without [RowPaths] would refuse that name.
func TidiesOutputFile(template tasks.Spec, row tasks.Row) bool {
	name, _ := Fill("output_file", template.OutputFile, row, writerFor("output_file"))
	return name != dropInnerDots(name)
}

// eachText returns a copy of s in which replace has replaced every text that a row fills in: a string,
// each item of a list, and the content, but not the name, of each file.
func eachText(s tasks.Spec, replace func(field, text string) string) tasks.Spec {
	for _, f := range TaskFields {
		if !f.Templated {
			continue
		}
		switch value := f.Value.In(&s).(type) {
		case *string:
			*value = replace(f.Name, *value)
		case *[]string:
			*value = slices.Clone(*value)
			for i, item := range *value {
				(*value)[i] = replace(f.Name, item)
			}
		case *map[string]string:
			if len(*value) == 0 {
				continue
			}
			*value = maps.Clone(*value)
			for _, name := range slices.Sorted(maps.Keys(*value)) {
				(*value)[name] = replace(f.Name, (*value)[name])
			}
		}
	}
	return s
}

// fold makes names equal that differ only in case, outer spaces or how accents are composed.
func fold(name string) string { return strings.ToLower(norm.NFC.String(strings.TrimSpace(name))) }
