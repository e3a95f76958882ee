// Package draft finds the draft in a model's reply.
package draft

import "strings"

// Extract returns the draft in reply. The model's reasoning is never part of it.
//
// Without outputFile, the draft is the rest of the reply. With it, the draft is the fenced block
// that holds the file, or the whole reply if none does. It is a substring of reply
// unless its block was indented or quoted.
func Extract(reply, outputFile string) string {
	reply = WithoutReasoning(reply)
	if outputFile == "" || !hasFence(reply) {
		return reply
	}
	if fileLanguage(outputFile) == markdown {
		return document(reply, outputFile)
	}
	return code(reply, outputFile)
}

// code returns the file in reply, for any format but Markdown.
func code(reply, file string) string {
	blocks := Blocks(reply)
	if len(blocks) == 0 || insideCode(reply, blocks[0].start) || underlines(reply, blocks[0].start) {
		return reply
	}
	if text, found := beforeStrayFence(reply, blocks[0]); found {
		return text
	}
	b, found := choose(blocks, file)
	if found && isProse(file) && !wraps(reply, b, file) {
		return reply
	}
	return b.content(file)
}

// beforeStrayFence handles a reply whose first fence closes code instead of opening it, because
// the opening fence is missing or ends a line of prose.
func beforeStrayFence(reply string, first Block) (string, bool) {
	if first.Language != "" {
		return "", false
	}
	before := reply[:first.start]
	if opening := fenceAfterProse.FindStringIndex(before); opening != nil {
		return before[opening[1]:], true
	}
	return before, isBlank(strings.TrimLeft(reply[first.start:], "`"))
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
