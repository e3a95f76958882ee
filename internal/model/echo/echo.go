// Package echo hides the parts of a provider's error that only quote the request, so that the words
// of a prompt never decide what the error means.
package echo

import (
	"index/suffixarray"
	"regexp"
	"slices"
	"strings"
)

const (
	// longRun is how many words in a row count as a quotation even without quotation marks.
	longRun = 5
	// maxReply bounds the work. An error gives its cause long before this.
	maxReply = 64 << 10
	// edge marks the start and the end of each of the request's texts in the index.
	edge = "|"
)

// A Filter knows the texts of one request.
type Filter struct{ index *suffixarray.Index }

// NewFilter returns the filter for a request that held these texts.
func NewFilter(texts ...string) Filter {
	all := []byte(" " + edge + " ")
	for _, text := range texts {
		for _, word := range split(normalize(text)).words {
			all = append(append(all, word...), ' ')
		}
		all = append(all, edge+" "...)
	}
	return Filter{suffixarray.New(all)}
}

// Mask returns a reply in lower case and without escapes, with # in place of what it quotes. The
// result is for matching, and not for showing.
//
// A few words that the reply shares with the request stay, unless they are set off as a quotation.
func (f Filter) Mask(reply string) string {
	text := split(maskParameters(normalize(reply[:min(len(reply), maxReply)])))
	masked := text
	masked.words = slices.Clone(text.words)
	for from := range text.words {
		for to := from + 1; to <= min(from+longRun, len(text.words)) && f.holds(text.words[from:to]...); to++ {
			if f.isQuotation(text, from, to) {
				for i := from; i < to; i++ {
					masked.words[i] = strings.Repeat("#", len(text.words[i]))
				}
			}
		}
	}
	return masked.String()
}

// holds reports whether the request has these words in a row.
func (f Filter) holds(words ...string) bool {
	return len(f.index.Lookup([]byte(" "+strings.Join(words, " ")+" "), 1)) > 0
}

// isQuotation reports whether the words of text in [from, to), which the request holds too, are quoted
// from it.
func (f Filter) isQuotation(text splitText, from, to int) bool {
	run := strings.Join(text.words[from:to], " ")
	cutBefore, cutAfter := text.cutBefore(from), text.cutAfter(to)
	opened := cutBefore || text.opensQuote(from) || f.holds(edge, run)
	closed := cutAfter || text.closesQuote(to) || f.holds(run, edge)
	switch {
	case to-from == longRun, f.holds(edge, run, edge):
		return true
	case to-from > 1:
		return opened && closed || cutBefore || cutAfter
	default:
		// Servers put quotation marks round the name of a parameter, which a prompt may use as a word.
		return opened && closed && (cutBefore || cutAfter || text.isInput(from))
	}
}

var (
	// requestBody finds a copy of the request's JSON, or Python's rendering of it.
	requestBody = regexp.MustCompile(`\b(messages["']?\s*[:=]\s*\[\s*\{|content["']\s*:|(input|input_value|body|request)["']?\s*[:=]\s*["']?\{)`)
	// parameter finds a member of such a copy, with a value of the kind that Redraft sends.
	parameter = regexp.MustCompile(`\b((temperature|max_tokens|max_completion_tokens)["']?\s*[:=]\s*\d|` +
		`(model|role|reasoning_effort)["']?\s*[:=]\s*["'][^\s"']*["']|` +
		`(response_format|json_schema)["']?\s*[:=]\s*\{|type["']\s*:\s*["']json_(schema|object))`)
)

// maskParameters hides the parameters in an echoed request. An echo names all of them, so it does not show
// which was refused.
func maskParameters(reply string) string {
	if !requestBody.MatchString(reply) {
		return reply
	}
	return parameter.ReplaceAllStringFunc(reply, func(member string) string { return strings.Repeat("#", len(member)) })
}
