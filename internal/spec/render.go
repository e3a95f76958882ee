package spec

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/redraft/redraft/tasks"
)

// Render returns template with each {{column}} replaced by the row's value, in Task, Name,
// SystemPrompt, ReviewCriteria, OutputFile and the contents of Files. Values are never scanned
// for placeholders, and the template is not changed.
//
// The error joins a [*FieldError] for each name that is no column, for a result past
// [MaxTaskBytes], which is found before it is built, and for an unsafe OutputFile.
func Render(template tasks.Spec, row tasks.Row) (tasks.Spec, error) {
	var f faults
	size := Size(template)
	eachText(template, func(field, text string) string {
		size -= len(text)
		if fault := expand(text, row, func(piece string) { size += len(piece) }); fault != "" {
			f.add(field, "%s", fault)
		}
		return text
	})
	if size > MaxTaskBytes {
		f.tooLarge(size)
	}
	if len(f) > 0 {
		return tasks.Spec{}, f.err()
	}

	rendered := eachText(template, func(_, text string) string {
		if !strings.Contains(text, "{{") {
			return text
		}
		var out strings.Builder
		expand(text, row, func(piece string) { out.WriteString(piece) })
		return out.String()
	})
	if template.OutputFile != "" && !f.fileName("output_file", rendered.OutputFile) {
		return tasks.Spec{}, f.err()
	}
	return rendered, nil
}

// eachText returns a copy of s in which change has replaced every text that a row fills in.
func eachText(s tasks.Spec, change func(field, text string) string) tasks.Spec {
	s.Task = change("task", s.Task)
	s.Name = change("name", s.Name)
	s.SystemPrompt = change("system_prompt", s.SystemPrompt)
	s.ReviewCriteria = change("review_criteria", s.ReviewCriteria)
	s.OutputFile = change("output_file", s.OutputFile)
	if len(s.Files) > 0 {
		s.Files = maps.Clone(s.Files)
		for _, name := range slices.Sorted(maps.Keys(s.Files)) {
			s.Files[name] = change("files", s.Files[name])
		}
	}
	return s
}

// fold makes names equal that differ only in case, outer spaces or how accents are composed.
func fold(name string) string { return strings.ToLower(norm.NFC.String(strings.TrimSpace(name))) }
