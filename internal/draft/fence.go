package draft

import (
	"regexp"
	"strings"
)

// maxFences bounds the search for the end of one block of code.
const maxFences = 64

var (
	heading         = regexp.MustCompile(`(?m)^#{1,6} |\A---\r?\n`)
	fenceAfterProse = regexp.MustCompile("[:.] ?```[\\w+#-]*\r?\n")
)

// A fence is a line of three or more backticks or tildes.
type fence struct {
	marks string
	// labelled is set if text follows the marks. Such a fence can only open a block.
	labelled bool
	// start and end are the offsets of the line, with its line break.
	start, end int
}

// parseFence reads the line at start as a fence that is not indented.
func parseFence(reply string, start int) (fence, bool) {
	rest := reply[start:]
	if !strings.HasPrefix(rest, "```") && !strings.HasPrefix(rest, "~~~") {
		return fence{}, false
	}
	line := firstLine(rest)
	label := strings.TrimLeft(line, line[:1])
	found := fence{marks: line[:len(line)-len(label)], labelled: !isBlank(label), start: start, end: start + len(line)}
	return found, line[0] == '~' || !strings.Contains(label, "`")
}

// nextFence returns the first fence after previous that is long enough to close opening.
func nextFence(reply string, opening, previous fence) (fence, bool) {
	for start := previous.end; start < len(reply); start += len(firstLine(reply[start:])) {
		indent := indentation(reply[start:])
		if f, ok := parseFence(reply, start+indent); ok && indent < 4 && strings.HasPrefix(f.marks, opening.marks) {
			f.start = start
			return f, true
		}
	}
	return fence{}, false
}

// fenced returns the code that opening starts, and the offset after its closing fence. It passes
// over fences in the code's strings and comments, and over labelled blocks nested in it.
func fenced(reply string, opening fence) (text string, end int) {
	body := reply[opening.end:]
	var fallback fence // Where the block ends if its inner fences do not pair up.
	depth, f := 0, opening
	for range maxFences {
		var found bool
		if f, found = nextFence(reply, opening, f); !found {
			break
		}
		switch {
		case insideCode(body, f.start-opening.end):
			continue
		case f.labelled:
			depth++
		case depth == 0:
			return reply[opening.end:f.start], f.end
		default:
			depth--
		}
		if fallback.marks == "" {
			fallback = f
		}
	}
	if fallback.marks != "" {
		// The model forgot to close this block before it opened the next.
		return reply[opening.end:fallback.start], fallback.start
	}
	if glued, found := strings.CutSuffix(strings.TrimRight(body, " \r\n"), opening.marks); found {
		return glued, len(reply) // The closing fence is on the last line of code.
	}
	return body, len(reply)
}

// wrapped returns the Markdown document that opening starts, and the offset after its closing
// fence. A bare fence starts an inner block if text follows it at once and another bare fence comes
// next. Otherwise it ends the document.
func wrapped(reply string, opening fence) (text string, end int) {
	f, found := nextFence(reply, opening, opening)
	for found {
		closing, closed := nextFence(reply, f, f)
		if !f.labelled && (!closed || closing.labelled || isBlank(firstLine(reply[f.end:]))) {
			return reply[opening.end:f.start], f.end
		}
		if !closed {
			break
		}
		f, found = nextFence(reply, opening, closing)
	}
	return reply[opening.end:], len(reply)
}

func hasFence(text string) bool {
	return strings.Contains(text, "```") || strings.Contains(text, "~~~")
}

// firstLine includes the line break.
func firstLine(text string) string {
	if end := strings.IndexByte(text, '\n'); end >= 0 {
		return text[:end+1]
	}
	return text
}
