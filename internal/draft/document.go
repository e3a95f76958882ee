package draft

import (
	"regexp"
	"strings"
)

var (
	// presenting matches the words with which a model hands over its work.
	presenting  = regexp.MustCompile(`(?i)\A(here|sure|certainly|of course|okay|below|i have|i've)\b`)
	exampleCue  = regexp.MustCompile(`(?i)\b(for example|an example:|like (this|so)|such as|e\.g\.|how (to|you))`)
	settingsTxt = regexp.MustCompile(`(?i)requirements|constraints|robots`)
)

// isProse reports whether file is a document in another format than Markdown.
func isProse(file string) bool {
	switch fileLanguage(file) {
	case plainText:
		return !settingsTxt.MatchString(file)
	case "rst", "adoc", "org":
		return true
	}
	return false
}

// document returns the Markdown file in reply: the block that wraps it, or else the whole reply,
// whose blocks are then the document's own.
func document(reply, file string) string {
	blocks := withoutAsides(Blocks(reply), file)
	for _, b := range blocks {
		lead := strings.TrimSpace(reply[:b.start])
		if b.Language == markdown && b.Name != "" && sameFile(b.Name, file) && !heading.MatchString(strings.TrimSuffix(lead, lastLine(lead))) {
			return b.content(file)
		}
	}
	if len(blocks) == 0 {
		return reply
	}
	b := blocks[0]
	lead := strings.TrimSpace(reply[:b.start])
	namesFile := !strings.Contains(lead, "\n") && strings.Contains(lead, baseName(file))
	if heading.MatchString(lead) && !namesFile {
		return reply
	}
	if b.Language == markdown && wraps(reply, b, file) {
		return b.content(file)
	}
	if b.Language == "" {
		if text, found := unlabelledDocument(reply, b); found && wraps(reply, Block{Text: text, start: b.start, end: max(b.end, b.start+len(text))}, file) {
			return text
		}
	}
	return reply
}

// unlabelledDocument reads a block with no language as a document's wrapper, if it is the whole
// reply or begins with a heading.
func unlabelledDocument(reply string, b Block) (string, bool) {
	text, end := b.Text, b.end
	if opening, ok := openingFence(reply, b); ok {
		text, end = wrapped(reply, opening)
	}
	isWhole := isBlank(reply[:b.start]) && isBlank(reply[end:])
	return text, isWhole || strings.HasPrefix(text, "# ") && !heading.MatchString(reply[end:])
}

// wraps reports whether a block is the document, with only remarks around it. If not, it is an
// example in the document. Where the words before it do not say, the larger part is the document.
func wraps(reply string, b Block, file string) bool {
	lead, tail := strings.TrimSpace(reply[:b.start]), strings.Trim(reply[min(b.end, len(reply)):], "`~ \t\r\n")
	isRemark := strings.Count(lead, "\n\n") < 2
	isLabelled := b.Language == markdown || b.Language == fileLanguage(file) || b.isDiff()
	isDocument := isLabelled || b.Language == ""
	isLarger := len(b.Text) > len(lead)+len(tail)
	introduction := lastLine(lead)
	switch {
	case b.Name != "" && sameFile(b.Name, file), lead == "" && tail == "":
		return true
	case !isRemark:
		return false
	case exampleCue.MatchString(introduction):
		// "Here is a guide on how to…" has the words of both.
		return presenting.MatchString(lead) && isDocument && (isLarger || isLabelled && tail == "")
	case presenting.MatchString(introduction):
		return isDocument || isLarger || tail == ""
	case presenting.MatchString(lead) && isLabelled:
		return true
	}
	return isDocument && isLarger
}
