package charset

import (
	"bufio"
	"io"
	"unicode"
	"unicode/utf8"
)

// FindWord returns the first word of text that holds a matching character, and its line. The line is 0
// if no character matches. A long word is cut short.
func FindWord(text io.Reader, matches func(rune) bool) (word string, line int) {
	const longest = 40
	var letters []rune
	r, found := bufio.NewReader(text), false
	for line = 1; ; {
		char, _, err := r.ReadRune()
		inWord := err == nil && (char >= utf8.RuneSelf || unicode.IsLetter(char))
		found = found || err == nil && matches(char)
		if inWord {
			letters = append(letters, char)
		}
		switch {
		case inWord && len(letters) < longest:
			continue
		case found:
			return string(letters), line
		case err != nil:
			return "", 0
		case char == '\n':
			line++
		}
		letters = letters[:0]
	}
}
