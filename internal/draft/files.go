package draft

// FileNames returns the words of a short line that are names of files in a known language.
func FileNames(line string) []string { return fileNames(line) }

// IsDocument reports whether a file holds prose, in which fences and edits may be examples.
func IsDocument(file string) bool { return fileLanguage(file) == markdown || isProse(file) }

// IsAside reports whether a fence's label marks a command or its output, and so not the content of file.
func IsAside(label, file string) bool {
	language := labelLanguage(label)
	return isTerminal(language) && language != fileLanguage(file)
}

// InsideCode reports whether the line at an offset of code lies in a string or a comment.
func InsideCode(code string, offset int) bool { return insideCode(code, offset) }

// Omission returns the first line of a file's new content that stands for text which was left out, or nothing.
// A line of the old content leaves nothing out.
func Omission(content, file, old string) string { return omission(content, file, []string{old}) }
