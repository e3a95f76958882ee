package stage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/textutil"
)

const (
	byteOrderMark = "\ufeff"
	// wholeChange heads a text that has all of a change, so that a file which is not in it is not changed.
	wholeChange = "The files below are the whole change. Delete one here to leave it as it was.\n"
)

// ReadEdit turns a person's text into an attempt, given the input of [tasks.StageGenerate]. The text is the
// draft itself, or with output_files a reply such as a worker gives. An attempt with a flaw keeps the text as
// its draft, so that the person can mend it.
func ReadEdit(in Input, text string) (loop.Attempt, loop.Texts) {
	text = strings.ReplaceAll(strings.TrimPrefix(textutil.Valid(text), byteOrderMark), "\r\n", "\n")
	draft, changes, flaw := in.readEdit(text)
	attempt, texts, number := loop.Attempt{Flaw: flaw}, loop.Texts{}, len(in.Job.History)+1
	if flaw != "" {
		draft = text
	} else if in.writesFiles() {
		attempt.Changes = texts.Add(in.N, number, "changes", changes.Encode())
	}
	attempt.Digest, attempt.Draft = loop.Digest(draft), texts.Add(in.N, number, "edit", draft)
	return attempt, texts
}

func (in Input) readEdit(text string) (draft string, changes change.Set, flaw string) {
	if len(in.Task.OutputFiles) > 0 {
		changes, flaw = in.readEditedFiles(text)
		return changes.Diff(change.UsualContext), changes, flaw
	}
	if draft, flaw = Conform(in.Task, text); flaw != "" {
		return "", nil, flaw
	}
	if last := in.Job.LastWhole(); last != nil {
		draft = inFormOf(in.Texts.Of(last.Draft), draft)
	}
	if in.writesFiles() {
		changes, flaw = in.changeAfter(in.currentFiles(), map[string]string{in.Project.Writable.Names()[0]: draft})
	}
	return draft, changes, flaw
}

// inFormOf gives text the line ends and the byte-order mark of an old one, so that it does not matter how
// an editor saved it.
func inFormOf(old, text string) string {
	if 2*strings.Count(old, "\r\n") > strings.Count(old, "\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.HasPrefix(old, byteOrderMark) {
		text = byteOrderMark + text
	}
	return text
}

// readEditedFiles lays a text over the files as the last draft left them. But an edited copy of that draft,
// as [Editable] gives it or as a diff, replaces it, so that starts from the files as they were before.
func (in Input) readEditedFiles(text string) (change.Set, string) {
	before := in
	before.Job = &loop.Job{Rebase: in.Job.Rebase}
	if files, isWhole := strings.CutPrefix(text, wholeChange); isWhole {
		written, flaw := change.Read(files, in.Project.Writable, in.currentFiles(), false)
		if flaw != "" {
			return nil, flaw
		}
		return in.changeAfter(before.currentFiles(), written)
	}
	isDiff := strings.HasPrefix(text, "diff --git ") || strings.HasPrefix(text, "--- ")
	if isDiff && sharesChangedLine(text, in.changes().Diff(0)) {
		if changes, flaw := before.readChange(text); flaw == "" {
			return changes, ""
		}
	}
	return in.readChange(text)
}

// sharesChangedLine reports whether two diffs add or remove the same line, or create the same file.
func sharesChangedLine(a, b string) bool {
	inB := changedLines(b)
	for line := range changedLines(a) {
		if inB[line] {
			return true
		}
	}
	return false
}

func changedLines(diff string) map[string]bool {
	changed, previous := map[string]bool{}, ""
	for line := range strings.Lines(diff) {
		line = strings.TrimRight(line, " \t\r\n")
		isHeader := strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")
		if previous == "--- /dev/null" || !isHeader && len(line) > 1 && (line[0] == '+' || line[0] == '-') {
			changed[line] = true
		}
		previous = line
	}
	return changed
}

// Editable returns the text that a person starts an edit from. [ReadEdit] makes the same draft of it again.
// For a job with output_files it is each changed file whole, under its path.
func Editable(in Input) string {
	newest, last := in.Job.Newest(), in.Job.LastWhole()
	if newest.IsEdit() && newest.Flaw != "" || last == nil && len(in.Task.OutputFiles) == 0 {
		return in.Texts.Of(newest.Draft)
	}
	if len(in.Task.OutputFiles) == 0 {
		return in.Texts.Of(last.Draft)
	}
	files := in.changes().Files()
	if len(files) == 0 {
		files = in.currentFiles()
	}
	whole := wholeChange + "\n" + fencedFiles(files)
	if again, flaw := in.readEditedFiles(whole); last != nil && (flaw != "" || !maps.Equal(again.Files(), in.changes().Files())) {
		return in.Texts.Of(last.Draft) // A file holds what would be read as the markers of an edit.
	}
	return whole
}

func fencedFiles(files map[string]string) string {
	var blocks []string
	for _, path := range slices.Sorted(maps.Keys(files)) {
		content, fence := files[path], "````"
		for strings.Contains(content, fence) {
			fence += "`"
		}
		if content != "" && !strings.HasSuffix(content, "\n") {
			content += "\n"
		}
		blocks = append(blocks, fmt.Sprintf("**%s**\n%s\n%s%[2]s\n", path, fence, content))
	}
	return strings.ReplaceAll(strings.Join(blocks, "\n"), "\r\n", "\n")
}
