package draft

import (
	"regexp"
	"slices"
	"strings"
)

// A tagPair is what a family of models puts around its reasoning.
type tagPair struct{ opening, closing string }

// opensIn reports whether text holds the opening tag, with or without attributes.
func (t tagPair) opensIn(text string) bool {
	name := strings.TrimSuffix(t.opening, ">")
	return slices.ContainsFunc([]string{t.opening, name + " ", name + "\t", name + "\r", name + "\n"},
		func(start string) bool { return strings.Contains(text, start) })
}

// reasoningTags leaves out <reasoning>, which tasks ask for as part of the answer.
var reasoningTags = []tagPair{
	{"<think>", "</think>"},
	{"<thinking>", "</thinking>"},
	{"<thought>", "</thought>"},
	{"<seed:think>", "</seed:think>"},
	{"[THINK]", "[/THINK]"},
	{"◁think▷", "◁/think▷"},
	{"<|begin_of_thought|>", "<|end_of_thought|>"},
	{"<|channel>thought", "<channel|>"}, // Gemma
}

var (
	// aboutTag matches the words after a tag that is the subject of a sentence.
	aboutTag    = regexp.MustCompile(`\A(,| and| or| is| tags?| tokens?| blocks?| elements?| marks| opens| starts| begins| closes| ends) `)
	sentenceEnd = regexp.MustCompile("[\\pL\\pN)`\"'*][.!?。！？]+ ?\\z")

	harmonyStart = regexp.MustCompile(`\A(<\|start\|>assistant)?<\|channel\|>(analysis|commentary|final)\b[^\n]{0,80}?<\|message\|>`)
	harmonyFinal = regexp.MustCompile(`<\|channel\|>final\b[^\n]{0,80}?<\|message\|>`)
	// A server that drops special tokens leaves only the names: "analysisThey want…assistantfinalHello".
	bareHarmonyStart = regexp.MustCompile(`\Aanalysis[\p{Lu}\p{Lo}]`)
)

// WithoutReasoning returns the part of reply that follows the model's reasoning. Reasoning that
// never ends takes the whole reply. Tags that the reply only quotes or talks about stay.
func WithoutReasoning(reply string) string {
	if answer, found := harmonyAnswer(reply); found {
		return answer
	}
	answer, found := afterTagged(reply)
	if !found {
		return afterUnopened(reply)
	}
	for found {
		answer, found = afterTagged(answer)
	}
	return answer
}

// harmonyAnswer returns the final channel of a reply in Harmony, the format of gpt-oss.
func harmonyAnswer(reply string) (answer string, found bool) {
	start := trimLeadingSpace(reply)
	if bareHarmonyStart.MatchString(start) {
		_, answer, found = strings.Cut(start, "assistantfinal")
		return trimBlankLines(answer), found
	}
	if !harmonyStart.MatchString(start) {
		// The prompt may have opened the first channel.
		end := strings.Index(start, "<|end|><|start|>assistant<|channel|>")
		if end < 0 || strings.Contains(start[:end], "<|channel|>") || !endsReasoning(start[:end], "") || isQuoted(start, end) {
			return "", false
		}
	}
	final := harmonyFinal.FindStringIndex(start)
	if final == nil {
		return "", true
	}
	answer = start[final[1]:]
	for _, stop := range []string{"<|return|>", "<|end|>"} {
		if text, stopped := strings.CutSuffix(strings.TrimRight(answer, " \r\n"), stop); stopped {
			answer = text
		}
	}
	return trimBlankLines(answer), true
}

// afterTagged drops one block of reasoning from the start of reply.
func afterTagged(reply string) (answer string, found bool) {
	start := trimLeadingSpace(reply)
	for _, tags := range reasoningTags {
		if thought, opens := strings.CutPrefix(start, tags.opening); opens && !aboutTag.MatchString(thought) {
			return trimBlankLines(afterClosing(thought, tags.closing)), true
		}
	}
	return reply, false
}

// afterClosing returns what follows the first closing tag that the reasoning does not merely quote.
func afterClosing(thought, closing string) string {
	for {
		before, after, _ := strings.Cut(thought, closing)
		quoted := before != "" && strings.ContainsAny(before[len(before)-1:], "`\"'") && strings.HasPrefix(after, before[len(before)-1:])
		if !quoted || !strings.Contains(after, closing) {
			return after
		}
		thought = after
	}
}

// afterUnopened drops reasoning whose opening tag was part of the prompt, as many chat templates have it.
func afterUnopened(reply string) string {
	for _, tags := range reasoningTags {
		before, after, found := strings.Cut(reply, tags.closing)
		if found && !tags.opensIn(before) && endsReasoning(before, after) && !isQuoted(reply, len(before)) {
			return trimBlankLines(after)
		}
	}
	return reply
}

// endsReasoning reports whether a closing tag between two texts stands outside any sentence.
func endsReasoning(before, after string) bool {
	lead := lastLine(before)
	switch {
	case aboutTag.MatchString(after):
		return false
	case isBlank(lead):
		return len(lead) < 4 // More is the indentation of an example.
	}
	return sentenceEnd.MatchString(lead) || !strings.HasSuffix(lead, " ") && isBlank(firstLine(after))
}

// isQuoted reports whether an offset lies in quotation marks, a fenced block, a string or a comment.
func isQuoted(text string, offset int) bool {
	before, after := text[:offset], text[offset:]
	for _, mark := range []string{"`", `"`} {
		if strings.Count(lastLine(before), mark)%2 == 1 && strings.Contains(firstLine(after), mark) {
			return true
		}
	}
	return inTripleQuotes(before, after, "```") || inTripleQuotes(before, after, "~~~") || insideCode(text, offset)
}

func trimLeadingSpace(text string) string { return strings.TrimLeft(text, "\ufeff \t\r\n") }

// trimBlankLines drops the space at the start of text, except the indentation of a new line.
func trimBlankLines(text string) string {
	blank := text[:len(text)-len(strings.TrimLeft(text, " \t\r\n"))]
	if lastBreak := strings.LastIndexByte(blank, '\n'); lastBreak >= 0 {
		blank = blank[:lastBreak+1]
	}
	return text[len(blank):]
}

// lastLine returns what follows the last line break.
func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }
