package change

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var hunkHeader = regexp.MustCompile(`^@@(?: -(\d+)|\s*$|.*@@)`)

// startsDiff reports whether a line is a header of a unified diff.
func (p *parser) startsDiff(i int) bool {
	return p.isHeader(i, indentOf(p.lines[i]))
}

func (p *parser) isHeader(i int, indent string) bool {
	line := p.line(i, indent)
	if strings.HasPrefix(line, "--- ") && strings.HasPrefix(p.line(i+1, indent), "+++ ") {
		// Without these signs, the two lines replace an SQL comment, say.
		return strings.HasPrefix(p.line(i+2, indent), "@@") || hasAnyPrefix(line[4:], "a/", noFile) || line[4:] == p.line(i+1, indent)[4:]
	}
	return strings.HasPrefix(line, "diff --git ") || strings.HasPrefix(line, "@@") && hunkHeader.MatchString(line)
}

// line returns a line without a diff's indentation, and nothing past the end.
func (p *parser) line(i int, indent string) string {
	if i >= len(p.lines) {
		return ""
	}
	return strings.TrimPrefix(p.lines[i], indent)
}

// diff reads one header of a unified diff, and the hunk below it.
func (p *parser) diff() error {
	indent := indentOf(p.lines[p.at])
	line := p.line(p.at, indent)
	p.at++
	switch {
	case strings.HasPrefix(line, "@@"):
		start, _ := strconv.Atoi(hunkHeader.FindStringSubmatch(line)[1]) // Zero is no line.
		return p.hunk(indent, start)
	case strings.HasPrefix(line, "diff "):
		return p.gitHeader(line, indent)
	}
	from, to := headerPath(line), headerPath(p.line(p.at, indent))
	p.at++
	if strings.HasPrefix(to, "b/") && from != to && (from != noFile || p.files.list.Allows(to[2:])) {
		from, to = strings.TrimPrefix(from, "a/"), to[2:]
	}
	if to == noFile {
		return errDeletion(clip(strings.TrimPrefix(from, "a/")))
	}
	if from != p.files.tidy(to) && p.files.knows(from) {
		return errDeletion(from)
	}
	p.target, p.prose = to, nil
	if p.at < len(p.lines) && !p.isHeader(p.at, indent) {
		return p.hunk(indent, 0)
	}
	return nil
}

// gitHeader reads the lines that Git puts above the names of a file.
func (p *parser) gitHeader(header, indent string) error {
	name := header[strings.LastIndex(header, " ")+1:]
	if i := strings.LastIndex(header, ` "b/`); i >= 0 {
		name = headerPath("+++" + header[i:])
	}
	p.target, p.prose = strings.TrimPrefix(name, "b/"), nil
	isNew := false
	for ; hasAnyPrefix(p.line(p.at, indent), "index ", "new ", "old mode", "similarity ", "deleted file", "rename ", "copy ", "Binary ", "GIT binary"); p.at++ {
		switch line := p.line(p.at, indent); {
		case hasAnyPrefix(line, "deleted file", "rename "):
			return errDeletion(clip(p.target))
		case hasAnyPrefix(line, "old mode", "copy ", "Binary ", "GIT binary"):
			return fmt.Errorf("its diff of %s says %q, but a reply can only change a file's text", clip(p.target), clip(line))
		case strings.HasPrefix(line, "new file"):
			isNew = true
		}
	}
	switch next := p.line(p.at, indent); {
	case hasAnyPrefix(next, "--- ", "@@") && p.isHeader(p.at, indent):
		return nil
	case isNew && !strings.HasPrefix(next, "+"):
		return p.addEdit(edit{}) // Git shows an empty file with no hunk.
	}
	return p.hunk(indent, 0)
}

// headerPath reads the path after "--- " or "+++ ".
func headerPath(line string) string {
	name, _, _ := strings.Cut(strings.TrimSpace(line[4:]), "\t")
	if unquoted, err := strconv.Unquote(name); err == nil {
		return unquoted
	}
	return name
}

// hunk reads lines up to the next header or the end of the diff. The counts in a header are too often
// wrong to go by.
func (p *parser) hunk(indent string, start int) error {
	e := edit{line: start}
	for ; p.at < len(p.lines) && !p.endsHunk(indent); p.at++ {
		switch line := p.line(p.at, indent); {
		case strings.HasPrefix(line, `\ `):
		case hasAnyPrefix(line, "+", "-", " "):
			e.steps = append(e.steps, step{line[0], line[1:]})
		default:
			e.steps = append(e.steps, step{keep, line}) // Models drop the space before an unchanged line.
		}
	}
	for len(e.steps) > 0 && e.steps[len(e.steps)-1] == (step{keep, ""}) {
		e.steps = e.steps[:len(e.steps)-1]
	}
	if !slices.ContainsFunc(e.steps, func(s step) bool { return s.sign != keep }) {
		return fmt.Errorf("a hunk in its diff of %s has no line that starts with + or -", clip(cmp.Or(p.target, "a file")))
	}
	return p.addEdit(e)
}

func (p *parser) endsHunk(indent string) bool {
	line := p.line(p.at, indent)
	if p.isHeader(p.at, indent) {
		return true
	}
	if line == "" || hasAnyPrefix(line, "+", "-", " ", `\ `) {
		return false
	}
	if f, isFence := fenceOn(line); isFence {
		return strings.HasPrefix(f.marks, p.open.marks)
	}
	if p.open.marks != "" {
		return p.isHeader(p.at+1, indent) && p.files.fileOn(line) != ""
	}
	// With no fence, prose ends the diff, unless an added line shows that it goes on.
	const reach = 20
	for i := p.at + 1; i < p.at+reach && !p.isHeader(i, indent) && !strings.HasPrefix(p.line(i, indent), "```"); i++ {
		if next := p.line(i, indent); strings.HasPrefix(next, "+") || strings.HasPrefix(next, "-") && !hasAnyPrefix(next, "- ", "---") {
			return false
		}
	}
	return true
}
