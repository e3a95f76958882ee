package draft

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxNoteLine is the length of the longest line that is read as a note of omission.
const maxNoteLine = 160

// The parts of a note such as "the rest of the file is unchanged", in lower case and without punctuation.
const (
	filler   = `(?:\S+ ){0,3}`
	opener   = `^(?:(?:and|keep|leave|insert|add|all|the|your|of) )*`
	fileNoun = `(?:code|file|class(?:es)?|module|functions?|methods?|implementations?|script|program|component|imports|tests|logic|contents?|` +
		`definitions|routes|handlers|styles|css|html|config|configuration|document|sections?|chapters|readme)`
	// A part is also a word for what real code works on, so it counts only beside an ellipsis.
	partNoun = `(?:` + fileNoun + `|lines|fields|settings|rules|cases|entries|items|options|properties|text|body|services|steps|data)`
	kept     = `(?:(?:is|are|remains?|stays?|kept|left|goes|go|continues?|exactly) )*` +
		`(?:unchanged|unmodified|untouched|(?:the )?same(?: as (?:before|above|previous|(?:in )?(?:the )?original))?|as (?:before|is|it was|they were)|` +
		`omitted|elided|not shown|no changes?(?: needed)?)(?: (?:here|below|above|as before|from (?:before|(?:the )?\S+(?: version| file)?)))?`
	others = `(?:existing|previous|other|remaining|original|unchanged|rest of(?: the| your)?)`
)

var (
	// omits matches a note that can only stand for missing text.
	omits = anyOf(
		opener+`(?:rest|remainder|everything else)(?: of (?:the |your |this )?`+filler+fileNoun+`)? `+kept+`$`,
		opener+`(?:rest|remainder) of (?:the |your )?`+filler+`(?:code|file|implementation|class|script|component|document)(?: (?:goes )?here| follows| continues)?$`,
		opener+others+` `+filler+fileNoun+`(?: (?:and|for|of|in) \S+(?: \S+)?| above| below)? (?:`+kept+`|(?:goes |go )?here)$`,
		`^(?:keep|your) (?:the |all )?existing (?:code|implementation|methods|functions|imports)\b`,
		`^(?:the )?(?:\S+ (?:function|method|class)|(?:function|method|class) \S+|code|implementation) `+kept+`$`,
		`^`+filler+`\S* ?(?:omitted|truncated|removed|skipped|elided) for brevity$`,
		`^no (?:other |further )?changes (?:below|above|to the rest|after this|from here)`,
		`^(?:der )?rest (?:der datei |des codes )?(?:bleibt |ist )?(?:unverändert|gleich)$`,
		`^(?:el )?resto del (?:código|archivo)|^(?:le )?reste du (?:code|fichier)|^(?:其余|其他|其它)\S*代码\S*(?:不变|省略)$`,
	)
	// omitsWithDots matches a note that stands for missing text when an ellipsis goes with it.
	omitsWithDots = anyOf(opener+`(?:`+others+`|more) `+filler+partNoun+`\b`, opener+`(?:rest|remainder)(?: of (?:the |your )?\S+(?: \S+)?)?$`, `^`+filler+filler+kept+`$`)
	onlyKept      = anyOf(`^(?:\S+ )?` + kept + `$`)
	// ordinary matches a comment that reads like such a note, but above code tells what that code does or where more may go.
	ordinary = anyOf(
		opener+`(?:original|existing|previous|other) (?:\S+ )?(?:file|document) `+kept+`$`,
		`^keep (?:the |all )?existing \S+ (?:and|but|then|when|if|unless|while|so|to) \S+ \S+`,
		`^(?:add|insert) (?:your |the )?other `,
	)

	// note matches a comment or a bracketed remark that is all of its line, or follows an empty statement.
	note      = regexp.MustCompile(`^(?:(?:\.\.\.|…|pass),?\s*)?(?:#|//|\{?/\*|<!--|--|;|%|' |REM |"""|[*_]*[(\[]|<\.\.\.|"?\.\.\.|…)(.*)$`)
	emptyBody = regexp.MustCompile(`(?:\{\s*(?:\.\.\.\s*)?/\*(.*)\*/\s*\}|:\s*(?:\.\.\.|pass)\s*#(.*))[;,]?$`)
	noteWord  = regexp.MustCompile(`[\pL\pN_]+`)
)

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

// omission returns the first line of content that stands for text which was left out, or nothing.
// It passes over the examples in a document and in the strings of code.
func omission(content, file string, sources []string) string {
	isDocument := fileLanguage(file) == markdown || isProse(file)
	shown := sync.OnceValue(func() map[string]bool { return lineSet(sources) })
	var previous, openQuote string
	offset := 0
	for raw := range strings.Lines(content) {
		offset += len(raw)
		line := strings.TrimSpace(raw)
		if openQuote == "" && line != "" && len(line) <= maxNoteLine {
			stands := isDocument && omitsProse(line) || !isDocument && omitsCode(line, previous, content[offset:])
			if stands && !shown()[line] {
				return line
			}
		}
		for _, quote := range []string{`"""`, "'''", "```", "~~~"} {
			if strings.Count(line, quote)%2 == 1 && openQuote == quote {
				openQuote = ""
			} else if strings.Count(line, quote)%2 == 1 && openQuote == "" && strings.Contains(content[offset:], quote) {
				openQuote = quote
			}
		}
		previous = line
	}
	return ""
}

// lineSet returns the lines of the texts, without the space around them.
func lineSet(texts []string) map[string]bool {
	set := map[string]bool{}
	for _, text := range texts {
		for line := range strings.Lines(text) {
			set[strings.TrimSpace(line)] = true
		}
	}
	return set
}

// omitsProse reads a line of a document, where "#" starts a heading and "..." may be a pause.
func omitsProse(line string) bool {
	match := note.FindStringSubmatch(line)
	if match == nil || line[0] == '#' {
		return false
	}
	isAside := strings.ContainsAny(line, "[(<")
	return omits.MatchString(words(match[1])) || isAside && hasDots(line) && omitsWithDots.MatchString(words(match[1]))
}

// omitsCode reads a line of code, given the line above it and the text below.
func omitsCode(line, previous, below string) bool {
	if match := emptyBody.FindStringSubmatch(line); match != nil && definition.MatchString(line) {
		said := words(match[1] + match[2])
		return omits.MatchString(said) || onlyKept.MatchString(said)
	}
	match := note.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	said := words(match[1])
	isMarked := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")
	if isMarked && strings.HasPrefix(strings.TrimSpace(match[1]), `"`) {
		return false // The comment quotes something.
	}
	if isMarked && strings.HasPrefix(previous, line[:1]) && !hasDots(line) && len(previous) > maxNoteLine/3 {
		return false // The line goes on with a long comment.
	}
	switch {
	case omits.MatchString(said):
		return hasDots(line) || !ordinary.MatchString(said) || !hasCode(below)
	case said == "":
		return isMarked && hasDots(line) && !strings.HasPrefix(previous, line[:1])
	case hasDots(line):
		// In "...otherFields," and "...rest", the dots are an operator.
		return strings.Contains(line, " ") && omitsWithDots.MatchString(said)
	}
	return onlyKept.MatchString(said) && definition.MatchString(previous) && (strings.HasPrefix(line, "pass") || endsBody(below))
}

// endsBody reports whether nothing of a function's body is left in the text below.
func endsBody(below string) bool {
	return !hasCode(below) || definition.MatchString(nextLine(below))
}

// hasCode reports whether the text below goes on with more than the end of a block.
func hasCode(below string) bool {
	return !slices.Contains([]string{"", "}", "};", "end", "pass", "..."}, nextLine(below))
}

func nextLine(below string) string { return strings.TrimSpace(firstLine(trimLeadingSpace(below))) }

// hasDots reports whether a line's words begin or end with an ellipsis.
func hasDots(line string) bool {
	line = strings.ReplaceAll(strings.Trim(line, "#/*<!->;%{}[]()_\"', \t"), "…", "...")
	return strings.HasPrefix(line, "...") || strings.HasSuffix(line, "...")
}

// words returns the words of a note in lower case, with one space between them.
func words(text string) string {
	return strings.ToLower(strings.Join(noteWord.FindAllString(text, -1), " "))
}
