package echo

import (
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// escape matches those of JSON, Python and URLs. Each gateway on the way may double the backslashes.
	escape = regexp.MustCompile(`\\+(u[[:xdigit:]]{4}|x[[:xdigit:]]{2}|[nrt"'/])|%[[:xdigit:]]{2}`)
	// word matches one word. Each letter outside ASCII counts as a word, since some scripts have no spaces.
	word     = regexp.MustCompile(`[a-z0-9_]+|\pL`)
	ellipsis = regexp.MustCompile(`\.\.\.|…`)
)

// normalize gives a text and its escaped copies the same words.
func normalize(text string) string {
	text = escape.ReplaceAllStringFunc(text, func(escaped string) string {
		switch escaped = strings.TrimLeft(escaped, `\`); escaped {
		case "n", "r", "t":
			return " "
		case `"`, "'", "/":
			return escaped
		default:
			code, _ := strconv.ParseUint(escaped[1:], 16, 16)
			return string(rune(code))
		}
	})
	// The second pass is for a prompt that held entities before a page escaped it.
	return strings.ToLower(html.UnescapeString(html.UnescapeString(text)))
}

// A splitText has gaps[i] before words[i], and one more gap at its end.
type splitText struct{ words, gaps []string }

func split(text string) splitText {
	var t splitText
	end := 0
	for _, at := range word.FindAllStringIndex(text, -1) {
		t.gaps, t.words = append(t.gaps, text[end:at[0]]), append(t.words, text[at[0]:at[1]])
		end = at[1]
	}
	t.gaps = append(t.gaps, text[end:])
	return t
}

func (t splitText) String() string {
	var text strings.Builder
	for i, word := range t.words {
		text.WriteString(t.gaps[i])
		text.WriteString(word)
	}
	return text.String() + t.gaps[len(t.words)]
}

// cutBefore reports an ellipsis in gap i, or one that cut the word before that gap.
func (t splitText) cutBefore(i int) bool {
	return ellipsis.MatchString(t.gaps[i]) && !strings.ContainsAny(lastPart(t.gaps[i]), quotes) ||
		i > 0 && ellipsis.MatchString(t.gaps[i-1]) && lastPart(t.gaps[i-1]) == ""
}

// cutAfter reports an ellipsis in gap i, or one that cut the word after that gap.
func (t splitText) cutAfter(i int) bool {
	return ellipsis.MatchString(t.gaps[i]) && !strings.ContainsAny(firstPart(t.gaps[i]), quotes) ||
		i < len(t.words) && ellipsis.MatchString(t.gaps[i+1]) && firstPart(t.gaps[i+1]) == ""
}

// firstPart and lastPart are what a gap holds before and after its ellipsis.
func firstPart(gap string) string { return ellipsis.Split(gap, 2)[0] }

func lastPart(gap string) string {
	parts := ellipsis.Split(gap, -1)
	return parts[len(parts)-1]
}

const quotes = "\"'`“”‘’«»"

// ownFields are the JSON fields with the server's own message. The quotation marks around their values do
// not mark an echo.
var ownFields = []string{"message", "msg", "error", "detail"}

func (t splitText) opensQuote(i int) bool {
	if i > 0 && slices.Contains(ownFields, t.words[i-1]) && strings.IndexAny(t.gaps[i], quotes) == 0 {
		return false
	}
	return strings.ContainsAny(t.gaps[i], quotes+">")
}

func (t splitText) closesQuote(i int) bool { return strings.ContainsAny(t.gaps[i], quotes+"<") }

// isInput reports whether word i begins the value of a field such as input or flagged_input.
func (t splitText) isInput(i int) bool {
	return i > 0 && strings.Contains(t.words[i-1], "input") && strings.ContainsAny(t.gaps[i], ":=")
}
