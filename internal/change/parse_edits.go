package change

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	searchMarker  = regexp.MustCompile(`(?i)^\s*<{4,9} ?SEARCH>?\s*$`)
	replaceMarker = regexp.MustCompile(`(?i)^\s*>{4,9} ?REPLACE\s*$`)
)

func isSearch(line string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), "<<<<") && searchMarker.MatchString(line)
}

func isReplace(line string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), ">>>>") && replaceMarker.MatchString(line)
}

// searchReplace reads one edit, from its SEARCH marker to its REPLACE marker.
func (p *parser) searchReplace() error {
	marker, rest := p.lines[p.at], p.lines[p.at+1:]
	name := clip(cmp.Or(p.files.nameAbove(p.prose), p.target, "a file"))
	end := slices.IndexFunc(rest, func(line string) bool { return isReplace(line) || isSearch(line) })
	if end < 0 || isSearch(rest[end]) {
		return fmt.Errorf("an edit of %s does not end with a line \">>>>>>> REPLACE\"", name)
	}
	body := dedent(rest[:end], indentOf(marker))
	dividers := dividersIn(body, strings.Count(marker, "<"))
	if len(dividers) != 1 {
		return fmt.Errorf("an edit of %s has %d lines \"=======\" and needs exactly one. If the file has such a line, keep it out of the edit", name, len(dividers))
	}
	p.at += end + 2
	return p.addEdit(editBetween(body[:dividers[0]], body[dividers[0]+1:]))
}

// dividersIn returns the lines of equals signs that are as wide as the marker, or failing that, nearly so.
func dividersIn(body []string, width int) []int {
	var exact, near []int
	for i, line := range body {
		if line = strings.TrimRight(line, " \t"); len(line) < 4 || len(line) > 9 || strings.Trim(line, "=") != "" {
			continue
		}
		if near = append(near, i); len(line) == width {
			exact = append(exact, i)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return near
}
