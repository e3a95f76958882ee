package dashboard

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/textutil"
)

// isCode reports whether a file is read left to right whatever language its strings and comments are in.
func isCode(file string) bool {
	prose := []string{".txt", ".md", ".markdown", ".rst", ".adoc", ".srt", ".vtt"}
	return file != "" && !slices.Contains(prose, strings.ToLower(path.Ext(file)))
}

// codeLayout matches an indented line that is no item of a list, a fence, a table's row, or the end of a statement.
var codeLayout = regexp.MustCompile("(?m)^(\t|  +[^-*\\d\\s]|```|\\|)|([{}]|\\);)\r?$")

// looksLikeCode chooses the typeface of a text that has no file name.
func looksLikeCode(text string) bool {
	text, _ = textutil.Clip(text, 4<<10)
	return codeLayout.MatchString(text)
}
