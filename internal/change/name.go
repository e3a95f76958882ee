package change

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/redraft/redraft/internal/draft"
	"github.com/redraft/redraft/internal/tree"
)

// maxNameLine is the length of the longest line that is searched for a path.
const maxNameLine = 500

var (
	// beforeName and afterName match one layer of the markup around a path.
	beforeName = regexp.MustCompile("(?i)^(?:[\\s*`'\"#>=:]+|//+ |/\\*|<!--|-+ |;+ |\\d+[.)] |(?:(?:new|updated?|modified|edit) )?(?:file ?name|file ?path|file|path)(?: \\d+)?\\**:)")
	afterName  = regexp.MustCompile("(?:[\\s*`'\":=]+|\\*/|-->| -+| \\([\\w ,]*\\))$")
	pathLike   = regexp.MustCompile(`^(?:[A-Za-z]:)?[\pL\pN_./\\@+~$()\[\]-]*(?:\.\pL[\pL\pN_-]*|[A-Z][a-z]+file|LICENSE|/[\pL\pN_-]+)$`)
	spacedPath = regexp.MustCompile(`^[^ .]+/[^.:,]+[^ .]\.\w+$`)
	labelKey   = regexp.MustCompile(`^[\w+#-]+:|^\w+=`)
	absolute   = regexp.MustCompile(`^(?:/|~/|[A-Za-z]:/)`)
)

// A scope is the files that a reply may write.
type scope struct {
	list    List
	names   []string
	current map[string]string
	// only is the list's name, if that is all it has.
	only string
}

func newScope(list List, current map[string]string) scope {
	s := scope{list: list, names: list.Names(), current: current}
	if len(list) == 1 && len(s.names) == 1 {
		s.only = s.names[0]
	} else if len(list) == 1 && s.knows(list[0]) {
		s.only = list[0]
	}
	return s
}

// knows reports whether a file exists or is spelled out in the list.
func (s scope) knows(name string) bool {
	_, exists := s.current[name]
	return exists || slices.Contains(s.names, name)
}

// tidy removes what models add to a path: backslashes, "./" and the "a/" or "b/" of a diff.
func (s scope) tidy(name string) string {
	if s.knows(name) {
		return name
	}
	name = strings.ReplaceAll(strings.ReplaceAll(name, `\_`, "_"), `\`, "/")
	if !slices.Contains(strings.Split(name, "/"), "..") {
		name = path.Clean(name)
	}
	if side, rest, _ := strings.Cut(name, "/"); (side == "a" || side == "b") && !s.knows(name) && !s.list.Allows(name) && s.list.Allows(rest) {
		return rest
	}
	return name
}

// resolve returns the path that a reply means by a name, if it may write there.
func (s scope) resolve(name string) (string, error) {
	switch name = s.tidy(name); {
	case absolute.MatchString(name) || slices.Contains(strings.Split(name, "/"), ".."):
		return "", fmt.Errorf("it wrote %s, but a path must be relative to the project and have no \"..\"", clip(name))
	case name == "." || len(name) > maxNameLine || !IsText(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "", fmt.Errorf("it wrote %q, which is not a path", clip(name))
	case tree.IsPrivate(name):
		return "", fmt.Errorf("it wrote %s, but .git and .env files are never written", name)
	case !s.list.Allows(name):
		return "", fmt.Errorf("it wrote %s, which is not among the files that you may write (%s)", name, clip(strings.Join(s.list, ", ")))
	}
	return name, nil
}

// nameOn returns the path that is all that a line says, apart from markup and comment marks.
func (s scope) nameOn(line string) string {
	if len(line) > maxNameLine || strings.HasPrefix(line, "#!") {
		return ""
	}
	const maxLayers = 8
	for range maxLayers {
		if s.knows(s.tidy(line)) {
			return line
		}
		bare := afterName.ReplaceAllString(beforeName.ReplaceAllString(line, ""), "")
		if bare == line {
			break
		}
		line = bare
	}
	if pathLike.MatchString(line) || spacedPath.MatchString(line) && s.list.Allows(line) {
		return line
	}
	return ""
}

// fileOn is nameOn for a line that may be code, where "os.exit" is no file.
func (s scope) fileOn(line string) string {
	if name := s.nameOn(line); name != "" && s.isFile(name) {
		return name
	}
	return ""
}

func (s scope) isFile(word string) bool {
	return s.knows(s.tidy(word)) || pathLike.MatchString(word) && len(draft.FileNames(word)) > 0
}

// nameInLabel reads a fence's label, such as "a.py", "python:a.py" or `python title="a.py"`.
func (s scope) nameInLabel(label string) string {
	for word := range strings.FieldsSeq(label[:min(len(label), maxNameLine)]) {
		if name := s.nameOn(labelKey.ReplaceAllString(word, "")); name != "" && (s.isFile(name) || s.list.Allows(s.tidy(name))) {
			return name
		}
	}
	return ""
}

// nameAbove returns the file that lines of prose give to what follows them: a path on the last line,
// else a path in the last heading, else the one file that the last line mentions.
func (s scope) nameAbove(prose []string) string {
	const reach = 8
	if len(prose) == 0 {
		return ""
	}
	last := prose[len(prose)-1]
	if name := s.nameOn(last); name != "" && (s.isFile(name) || s.list.Allows(s.tidy(name)) || !strings.HasSuffix(last, ":")) {
		return name
	}
	var heading []string
	for _, line := range prose[max(0, len(prose)-reach):] {
		if names := s.mentions(line); strings.HasPrefix(line, "#") || strings.HasPrefix(line, "**") && len(names) > 0 {
			heading = names
		}
	}
	if len(heading) == 0 {
		heading = s.mentions(last)
	}
	if len(heading) != 1 || slices.ContainsFunc(s.mentions(last), func(name string) bool { return name != heading[0] && s.list.Allows(name) }) {
		return ""
	}
	return heading[0]
}

// mentions returns the files that a sentence names.
func (s scope) mentions(line string) []string {
	if len(line) > maxNameLine {
		return nil
	}
	var names []string
	for _, word := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t`*\"',;:<>", r) }) {
		if word = strings.TrimRight(word, "."); strings.HasSuffix(word, ")") {
			word = strings.Trim(word, "()")
		}
		if strings.ContainsAny(word, "./") && s.isFile(word) && !slices.Contains(names, word) {
			names = append(names, word)
		}
	}
	return names
}

// clip shortens a model's text for a flaw.
func clip(text string) string {
	const maxQuoted = 200
	if len(text) > maxQuoted {
		return strings.ToValidUTF8(text[:maxQuoted], "") + "…"
	}
	return text
}
