package dashboard

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/redraft/redraft/internal/textutil"
)

// These are values of HTML's dir attribute.
const (
	leftToRight = "ltr"
	rightToLeft = "rtl"
)

// codeSigns tell a line of code from a sentence, if they come before its first right-to-left letter.
var codeSigns = regexp.MustCompile(`\s=|="|\{|\w\(|<\w|":|^\s*//`)

// direction is the way that most of a text reads. A browser goes by the first letter, which is wrong for an Arabic
// sentence that begins with a brand. Words with capitals count half, since a name is at home in any language.
// static/direction.js has the same rule for what is being typed.
func direction(text string) string {
	text, _ = textutil.Clip(text, 4<<10)
	first := strings.IndexFunc(text, textutil.IsRightToLeft)
	if first < 0 || codeSigns.MatchString(text[:first]) {
		return leftToRight
	}
	right, left := 0, 0
	for word := range strings.FieldsSeq(text) {
		switch {
		case strings.ContainsFunc(word, textutil.IsRightToLeft):
			right += 2
		case strings.ContainsFunc(word, unicode.IsUpper):
			left++
		case strings.ContainsFunc(word, unicode.IsLetter):
			left += 2
		}
	}
	if 3*right >= 2*left {
		return rightToLeft
	}
	return leftToRight
}
