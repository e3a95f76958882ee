package change

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/draft"
)

const byteOrderMark = "\ufeff"

// A buffer is a file that a reply is changing. Unchanged lines keep their bytes, and new ones get the
// file's usual line end.
type buffer struct {
	path, old string
	// Each of lines has a line end, even if the file's last has none.
	lines   []string
	lineEnd string
	changed bool
	// shift is how many lines the edits so far have added.
	shift int
	// budget is the comparisons that are left for the whole reply.
	budget *int
}

func newBuffer(path, old string, budget *int) *buffer {
	b := &buffer{path: path, old: old, lines: splitLines(strings.TrimPrefix(old, byteOrderMark)), lineEnd: "\n", budget: budget}
	if 2*strings.Count(old, "\r\n") > strings.Count(old, "\n") {
		b.lineEnd = "\r\n"
	}
	if b.lacksFinalNewline() {
		b.lines[len(b.lines)-1] += b.lineEnd
	}
	return b
}

func (b *buffer) lacksFinalNewline() bool {
	return b.old != "" && b.old != byteOrderMark && !strings.HasSuffix(b.old, "\n")
}

func (b *buffer) content() string {
	text := strings.Join(b.lines, "")
	if b.lacksFinalNewline() {
		if cut, found := strings.CutSuffix(text, b.lineEnd); found {
			text = cut
		} else {
			text = strings.TrimSuffix(text, "\n")
		}
	}
	if strings.HasPrefix(b.old, byteOrderMark) {
		return byteOrderMark + text
	}
	return text
}

// rewrite replaces the whole file.
func (b *buffer) rewrite(content string) error {
	old, lines := withoutEnds(b.lines), withoutEnds(splitLines(strings.TrimPrefix(content, byteOrderMark)))
	switch {
	case slices.Equal(old, lines):
		return nil
	case b.changed:
		return fmt.Errorf("it gave the whole of %s after another block for it. Send a file once, in one block, or send only edits", b.path)
	case !draft.IsDocument(b.path) && slices.ContainsFunc(lines, isOtherFormat) && !slices.ContainsFunc(old, isOtherFormat):
		return fmt.Errorf("its block for %s mixes the file's text with the markers of an edit. Send the whole file, or only SEARCH/REPLACE edits", b.path)
	case isExcerpt(lines, old):
		return fmt.Errorf("its block for %s seems to be only a part of the file. Send the whole file, or SEARCH/REPLACE edits, which can also remove lines", b.path)
	}
	b.splice(place{}, editBetween(old, lines))
	return nil
}

// splice makes an edit at a place where it fits.
func (b *buffer) splice(at place, e edit) {
	var lines []string
	end := at.line
	for _, s := range e.steps {
		switch s.sign {
		case keep:
			lines = append(lines, b.lines[end])
			end++
		case remove:
			end++
		case add:
			lines = append(lines, at.reindent(s.text)+b.lineEnd)
		}
	}
	b.lines, b.changed = slices.Replace(b.lines, at.line, end, lines...), true
	b.shift += len(lines) - (end - at.line)
}

func withoutEnd(line string) string { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") }

func withoutEnds(lines []string) []string {
	bare := make([]string, len(lines))
	for i, line := range lines {
		bare[i] = withoutEnd(line)
	}
	return bare
}
