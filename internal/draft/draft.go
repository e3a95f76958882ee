// Package draft finds the draft in a model's reply.
package draft

import "strings"

// Extract returns the draft in reply. The model's reasoning is never part of it.
//
// Without outputFile, the draft is the rest of the reply. With it, the draft is the first fenced
// block in the file's language, else the first block, else the whole reply. It is a substring of
// reply unless its block was indented or quoted.
func Extract(reply, outputFile string) string {
	reply = WithoutReasoning(reply)
	if outputFile == "" || !hasFence(reply) {
		return reply
	}
	language := fileLanguage(outputFile)
	if language == markdown {
		return document(reply, outputFile)
	}
	return code(reply, language)
}

// code returns the source file in reply.
func code(reply, language string) string {
	blocks := findBlocks(reply)
	if len(blocks) == 0 || insideCode(reply, blocks[0].start) || underlines(reply, blocks[0].start) {
		return reply
	}
	if text, found := beforeStrayFence(reply, blocks[0]); found {
		return text
	}
	for _, fits := range []func(block) bool{
		func(b block) bool { return b.language == language },
		// A shell line is an instruction to the reader, unless the file may be a script itself.
		func(b block) bool { return !isTerminal(b.language) || !isKnown(language) },
		func(block) bool { return true },
	} {
		for _, b := range blocks {
			if fits(b) && !isBlank(b.text) {
				return b.text
			}
		}
	}
	return ""
}

// beforeStrayFence handles a reply whose first fence closes code instead of opening it, because
// the opening fence is missing or ends a line of prose.
func beforeStrayFence(reply string, first block) (string, bool) {
	if first.language != "" {
		return "", false
	}
	before := reply[:first.start]
	if opening := fenceAfterProse.FindStringIndex(before); opening != nil {
		return before[opening[1]:], true
	}
	return before, isBlank(strings.TrimLeft(reply[first.start:], "`"))
}

// document returns the Markdown file in reply: the block that wraps it, or else the whole reply,
// whose blocks are then the document's own.
func document(reply, outputFile string) string {
	for _, b := range findBlocks(reply) {
		lead := strings.TrimSpace(reply[:b.start])
		namesFile := !strings.Contains(lead, "\n") && strings.Contains(lead, baseName(outputFile))
		if heading.MatchString(lead) && !namesFile {
			break
		}
		if b.language == markdown {
			return b.text
		}
		if b.language == "" && !hasFence(lead) {
			if text, found := unlabelledDocument(reply, b); found {
				return text
			}
		}
	}
	return reply
}

// unlabelledDocument reads a block with no language as a document's wrapper, if it is the whole
// reply or begins with a heading.
func unlabelledDocument(reply string, b block) (string, bool) {
	text, end := b.text, b.end
	if opening, ok := openingFence(reply, b); ok {
		text, end = wrapped(reply, opening)
	}
	isWhole := isBlank(reply[:b.start]) && isBlank(reply[end:])
	return text, isWhole || strings.HasPrefix(text, "# ") && !heading.MatchString(reply[end:])
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
