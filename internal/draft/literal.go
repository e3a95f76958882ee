package draft

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	hereDocument = regexp.MustCompile(`\A<<[-~]? ?['"]?([A-Z_]+)\b`)
	blockScalar  = regexp.MustCompile(`^\s*(- )?[\w.-]+: +[|>][+-]?\s*$`)
)

// insideCode reports whether the line at an offset lies in a string or comment of some programming
// language, where a fence is just text. Each rule wants to see both ends, so that prose which
// mentions one of them does not count.
func insideCode(text string, offset int) bool {
	before, after := text[:offset], text[offset:]
	return inTripleQuotes(before, after, `"""`) || inTripleQuotes(before, after, "'''") ||
		between(before, after, "/*", "*/") || between(before, after, "<html", "</html>") ||
		inHereDocument(before, after) || inBlockScalar(before, after)
}

// underlines reports whether the line at an offset is tildes as long as the text above, which is how
// reStructuredText and plain text mark a heading. A line that ends in a colon introduces a block.
func underlines(text string, offset int) bool {
	before := strings.TrimSuffix(text[:offset], "\n")
	title := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	marks := strings.TrimSpace(firstLine(text[offset:]))
	return title != "" && !strings.HasSuffix(title, ":") && strings.Trim(marks, "~") == "" && len(marks) >= utf8.RuneCountInString(title)
}

func inTripleQuotes(before, after, quotes string) bool {
	return strings.Count(before, quotes)%2 == 1 && strings.Count(after, quotes)%2 == 1
}

// between wants the opening at the start of a line, since "src/*.go" opens no comment.
func between(before, after, opening, closing string) bool {
	start := strings.LastIndex(before, opening)
	if start < 0 || strings.Contains(before[start:], closing) {
		return false
	}
	lead := before[strings.LastIndexByte(before[:start], '\n')+1 : start]
	return isBlank(lead) && strings.Contains(after, closing)
}

func inHereDocument(before, after string) bool {
	start := strings.LastIndex(before, "<<")
	if start < 0 {
		return false
	}
	match := hereDocument.FindStringSubmatch(firstLine(before[start:]))
	return match != nil && !hasLine(before[start:], match[1]) && hasLine(after, match[1])
}

func hasLine(text, want string) bool {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == want {
			return true
		}
	}
	return false
}

// inBlockScalar looks for YAML's "key: |" on the nearest line above that is indented less.
func inBlockScalar(before, after string) bool {
	indent := indentation(after)
	for indent > 0 && before != "" {
		start := strings.LastIndexByte(before[:len(before)-1], '\n') + 1
		if line := before[start:]; !isBlank(line) && indentation(line) < indent {
			return blockScalar.MatchString(line)
		}
		before = before[:start]
	}
	return false
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
