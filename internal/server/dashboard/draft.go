package dashboard

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redraft/redraft/tasks"
)

// A draftView is one attempt, as the templates "draft" and "changes" show it. One of Text, Data and Files is set.
type draftView struct {
	Number int
	// PlainText is the address of the exact draft.
	PlainText string

	Text  *excerpt
	Data  *value
	Files *diff

	// Changes are those since attempt Since. They are nil if there is nothing to compare with.
	Changes *diff
	Since   int
	// Repeats is set for a draft that the page already calls a repeat.
	Repeats bool
}

// viewDraft prepares job.History[i].
func viewDraft(job tasks.Job, i int) draftView {
	attempt := job.History[i]
	v := draftView{Number: attempt.Number, Repeats: attempt.RepeatOf != 0, PlainText: fmt.Sprint(jobPath(job.ID), "/drafts/", attempt.Number)}
	switch v.Data = readData(job.OutputSchema, attempt.Draft); {
	case v.Data != nil:
	case changesProject(job, attempt):
		v.Files = compareFiles(nil, attempt.Change.Files)
	case isCode(job.OutputFile) || len(job.OutputSchema) > 0:
		v.Text = new(codeExcerptOf(attempt.Draft))
	default:
		v.Text = new(excerptOf(attempt.Draft))
	}
	for _, earlier := range slices.Backward(job.History[:i]) {
		if hasDraft(earlier) && hasDraft(attempt) {
			v.Changes, v.Since = compareAttempts(job, earlier, attempt), earlier.Number
			break
		}
	}
	return v
}

// hasDraft is false for a reply in which no draft was found.
func hasDraft(attempt tasks.Attempt) bool {
	return attempt.Change != nil || strings.TrimSpace(attempt.Draft) != ""
}

// changesProject reports whether a draft is best read as a diff. A new output_file is better read as the text that it is.
func changesProject(job tasks.Job, attempt tasks.Attempt) bool {
	isNew := func(file tasks.FileChange) bool { return file.Before == nil }
	return attempt.Change != nil && (job.OutputFile == "" || !slices.ContainsFunc(attempt.Change.Files, isNew))
}

func compareAttempts(job tasks.Job, before, after tasks.Attempt) *diff {
	if old, now := readData(job.OutputSchema, before.Draft), readData(job.OutputSchema, after.Draft); old != nil && now != nil {
		return compareData(old, now)
	}
	if before.Change != nil && after.Change != nil {
		return compareFiles(before.Change.Files, after.Change.Files)
	}
	d := &diff{}
	d.add(section{Code: isCode(job.OutputFile) || len(job.OutputSchema) > 0}, &before.Draft, &after.Draft)
	return d
}

// compareFiles compares a project as two drafts leave it. With no earlier draft, that is the later one's own change.
func compareFiles(earlier, later []tasks.FileChange) *diff {
	type versions struct{ before, after *string }
	files := map[string]versions{}
	for _, file := range earlier {
		files[file.Path] = versions{&file.After, file.Before}
	}
	for _, file := range later {
		before := file.Before
		if changed, found := files[file.Path]; found {
			before = changed.before
		}
		files[file.Path] = versions{before, &file.After}
	}
	d := &diff{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		d.add(section{File: path, Code: isCode(path)}, files[path].before, files[path].after)
	}
	return d
}
