package taskfile

import (
	"bytes"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxSearchedLines bounds the time that is spent on placing an error exactly.
const maxSearchedLines = 10_000

var yamlPlace = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// explainYAML gives a syntax error its line and the likely fix.
func explainYAML(err error, lines [][]byte) error {
	message, line := err.Error(), 0
	if match := yamlPlace.FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1]) // No line gives 0.
		message = message[len(match[0]):]
	}
	if exact := firstFailingLine(err, lines); exact > 0 {
		line = exact
	}
	advice := ""
	switch {
	case strings.HasPrefix(message, "found character that cannot"):
		advice = "; indent with spaces, not tabs, and put text that starts with @, % or ` in quotes"
	case strings.HasPrefix(message, "mapping values are not allowed"), strings.HasPrefix(message, "did not find expected"):
		advice = `; check the indentation, and put text in quotes if it holds ": " or starts with a bracket`
	case strings.HasPrefix(message, "found unexpected end of stream"):
		advice = "; is a quote left open?"
	}
	return errorAt(line, "is not valid YAML: %.200s%s", message, advice)
}

// firstFailingLine finds the shortest start of the file that fails in the same way, or returns 0.
// The parser itself often names the top of the enclosing list, which may be far away.
func firstFailingLine(err error, lines [][]byte) int {
	lines = lines[:min(len(lines), maxSearchedLines)]
	last := sort.Search(len(lines), func(i int) bool {
		again := yaml.Unmarshal(bytes.Join(lines[:i+1], []byte("\n")), &yaml.Node{})
		return again != nil && again.Error() == err.Error()
	})
	if last == len(lines) {
		return 0
	}
	return last + 1
}
