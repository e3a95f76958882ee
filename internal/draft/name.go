package draft

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// maxNameLine is the length of the longest line that is searched for a file's name.
const maxNameLine = 200

var (
	pathWord = regexp.MustCompile(`[\pL\pN_./\\@+-]*[\pL\pN_]`)
	// nameLine matches a line that holds one word, with any markup, comment marks or "File:" around it.
	nameLine = regexp.MustCompile("(?i)^(?:[\\s#*/;%<!=>`'\"\\[(-]|\\d+\\. )*(?:(?:file ?name|file ?path|file|path)[*\\s]*:[\\s*`'\"]*)?(" +
		pathWord.String() + ")[\\s*/`'\"\\]):=>-]*$")
	// usageWords mark a sentence that introduces an example or a command, whatever file it mentions.
	usageWords = regexp.MustCompile(`(?i)\b(use[ds]?|using|usage|run|running|tests?|testing|import|call|examples?|output|compile|try)\b`)
)

// nameOf returns the name that a block is given: on its fence, else above it, else on its first line.
// Above it, the name stands alone or is mentioned in a heading or an introduction.
func nameOf(info, lead, text string) (name string, mentioned bool) {
	if names := fileNames(info); len(names) > 0 {
		return names[0], false
	}
	line := strings.TrimSpace(lastLine(strings.TrimRight(lead, " \t\r\n")))
	if name = nameOnLine(line); name != "" {
		return name, false
	}
	introduces := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "**") || strings.HasSuffix(line, ":")
	if names := fileNames(line); introduces && len(names) == 1 && !usageWords.MatchString(strings.ReplaceAll(line, names[0], "")) {
		return names[0], true
	}
	return nameOnLine(firstLine(text)), false
}

// withoutAsides takes the file's name off the blocks that only show its output or one of its lines. A
// mention counts for a block in the file's language, unless a longer one with no name stands before it.
func withoutAsides(blocks []Block, file string) []Block {
	language := fileLanguage(file)
	if !slices.ContainsFunc(blocks, func(b Block) bool { return b.Language == language }) {
		language = "" // The file's block has no label.
	}
	blocks = slices.Clone(blocks)
	longest := 0
	for i, b := range blocks {
		if b.mentioned && sameFile(b.Name, file) && (b.Language != language || len(b.Text) < longest) {
			blocks[i].Name = ""
		}
		if b.Name == "" && b.Language == language {
			longest = max(longest, len(b.Text))
		}
	}
	return blocks
}

// nameOnLine returns the file name that is all that a line says.
func nameOnLine(line string) string {
	if len(line) > maxNameLine || strings.HasPrefix(line, "#!") {
		return ""
	}
	if match := nameLine.FindStringSubmatch(line); match != nil && isFileName(match[1]) {
		return match[1]
	}
	return ""
}

// fileNames returns the words of a line that are names of files in a known language.
func fileNames(line string) []string {
	if len(line) > maxNameLine {
		return nil
	}
	var names []string
	for _, word := range pathWord.FindAllString(line, -1) {
		if isFileName(word) && isKnown(fileLanguage(word)) && !strings.EqualFold(word, "node.js") && strings.LastIndexByte(word, '.') != 0 {
			names = append(names, word)
		}
	}
	return names
}

func isFileName(word string) bool {
	name := baseName(word)
	return strings.Trim(path.Ext(name), ".0123456789") != "" || strings.HasSuffix(name, "file") && isKnown(strings.ToLower(name)) && name != strings.ToLower(name)
}

// sameFile reports whether two names are one path, of which either may leave out leading folders.
func sameFile(a, b string) bool {
	a, b = rooted(a), rooted(b)
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

func rooted(name string) string {
	return path.Clean("/" + strings.ToLower(strings.ReplaceAll(name, `\`, "/")))
}

// content returns the block's text as the content of file. A first line that only gives the file's
// language or name is dropped, unless it is a proper comment there.
func (b Block) content(file string) string {
	first := firstLine(b.Text)
	rest, word, language := b.Text[len(first):], strings.TrimSpace(first), fileLanguage(file)
	if language == plainText || strings.HasSuffix(file, "ignore") || isBlank(rest) {
		return b.Text // In a list, any word may be an entry.
	}
	if languages[strings.ToLower(word)] == language && !isFileName(word) {
		return Block{Text: rest}.withoutName(file)
	}
	return b.withoutName(file)
}

func (b Block) withoutName(file string) string {
	first := firstLine(b.Text)
	if name := nameOnLine(first); name == "" || !sameFile(name, file) || b.isDiff() {
		return b.Text
	}
	rest := trimBlankLines(b.Text[len(first):])
	mustBeFirst := strings.HasPrefix(rest, "#!") || strings.HasPrefix(rest, "<?")
	if isComment(first, fileLanguage(file)) && !mustBeFirst {
		return b.Text
	}
	return rest
}
