package change

import (
	"fmt"
	"slices"
	"strings"
)

// A file with fewer lines and bytes than these is too short for a text to be judged against its length.
const minFileLines, minFileBytes = 5, 200

// isExcerpt reports whether lines look like a piece of the old file: they are less than half of it and
// share a line with it, however indented, but do not reach from its start to its end.
func isExcerpt(lines, old []string) bool {
	const minShared = 8
	lines, old = withoutBlanks(lines), withoutBlanks(old)
	if len(lines) == 0 || len(old) < minFileLines || 2*len(lines) >= len(old) || lines[0] == old[0] && lines[len(lines)-1] == old[len(old)-1] {
		return false
	}
	isLong := map[string]bool{}
	for _, line := range lines {
		line = strings.TrimSpace(line)
		isLong[line] = len(line) >= minShared
	}
	return indentOf(lines[0]) != indentOf(old[0]) || slices.ContainsFunc(old, func(line string) bool { return isLong[strings.TrimSpace(line)] })
}

// checkUnnamed refuses a text that the reply does not give as the file, and that may be a remark or a
// snippet: it is less than half of the old file, and starts differently.
func checkUnnamed(name, text, old string) error {
	old = strings.TrimPrefix(old, byteOrderMark)
	lines, oldLines := withoutBlanks(splitLines(text)), withoutBlanks(splitLines(old))
	isShort := len(oldLines) >= minFileLines && 2*len(lines) < len(oldLines) || len(old) >= minFileBytes && 2*len(text) < len(old)
	if !isShort || len(lines) == 0 || len(oldLines) == 0 || strings.TrimSpace(lines[0]) == strings.TrimSpace(oldLines[0]) {
		return nil
	}
	return fmt.Errorf("it seems to be a remark or only a part of %s. Put the path alone on the line above a fenced block "+
		"with the whole file or with edits, or say only that no change is needed", name)
}

func withoutBlanks(lines []string) []string { return slices.DeleteFunc(slices.Clone(lines), isBlank) }
