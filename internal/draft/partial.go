package draft

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	diffHeader  = regexp.MustCompile(`\A\s*(diff --git |--- .*\n\+\+\+ |Index: .*\n=====|@@( -\d.*| \.\.\. @@| @@)?\r?\n|\*\*\* (Begin Patch|Update File:)|(.*\n)?<{5,9} SEARCH\s)`)
	diffStart   = regexp.MustCompile(`(?m)^(--- .*\n\+\+\+ .*\n@@|<{5,9} SEARCH\s)`)
	changedLine = regexp.MustCompile(`(?m)^[+-]`)
)

// Partial says why the draft in reply is only a part of file and what to send instead, or nothing.
// The sources are the texts that the model was shown. A line copied from them leaves nothing out.
func Partial(reply, file string, sources []string) string {
	if file == "" || fileLanguage(file) == "diff" {
		return ""
	}
	content := Extract(reply, file)
	if isEdit(WithoutReasoning(reply), content, file) {
		return fmt.Sprintf("it was a diff, so it must instead be the whole of %s with the changes made", file)
	}
	if line := omission(content, file, sources); line != "" {
		return fmt.Sprintf("it left out part of the file at %q, so it must be the whole of %s, with the unchanged parts written out", line, file)
	}
	return ""
}

func (b Block) isDiff() bool {
	return diffHeader.MatchString(b.Text) || b.Language == "diff" && changedLine.MatchString(b.Text)
}

// isEdit reports whether content, the draft in reply, describes changes to file.
func isEdit(reply, content, file string) bool {
	if diffHeader.MatchString(content) {
		return true
	}
	blocks := Blocks(reply)
	if len(blocks) == 0 {
		// A line of prose may introduce a diff that has no fence.
		start := diffStart.FindStringIndex(content)
		return start != nil && strings.HasSuffix(strings.TrimSpace(content[:start[0]]), ":") && !strings.Contains(strings.TrimSpace(content[:start[0]]), "\n")
	}
	for _, b := range blocks {
		if !b.isDiff() {
			continue
		}
		// A document may show a diff, but not one of itself.
		ofItself := content == reply && (strings.Contains(b.Text, "+++ b/"+file) || strings.Contains(b.Text, "+++ "+file) || wraps(reply, b, file))
		if b.Text == content || ofItself && !heading.MatchString(reply[:b.start]) {
			return true
		}
	}
	return false
}
