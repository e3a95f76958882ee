package change

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// These bound the work on a reply in which a model repeats itself without end.
const (
	maxParts = 2000
	maxLines = 100_000
)

var (
	fenceLine = regexp.MustCompile("^([ \t]*)(`{3,}|~{3,})[ \t]*([^`]*?)[ \t]*$")
	// otherFormat matches a line of an edit that is broken or in a format which is not read.
	otherFormat = regexp.MustCompile(`^\s*(?:<{5,9} ?\pL|>{5,9} ?\pL|\*\*\* (?:Begin Patch|(?:Add|Update|Delete) File:))`)
)

// A part is one thing that a reply does to a file: it gives the whole of it, or else one edit.
type part struct {
	path  string
	whole *string
	edit  edit
}

// parsed is what a reply holds, up to its first flaw. Only hasEdits also covers the rest.
type parsed struct {
	parts    []part
	blocks   int
	hasEdits bool
}

// A fence is a line that opens or closes a block.
type fence struct{ indent, marks, label string }

func fenceOn(line string) (fence, bool) {
	if text := strings.TrimLeft(line, " \t"); len(line) > maxNameLine || !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return fence{}, false
	}
	match := fenceLine.FindStringSubmatch(line)
	if match == nil {
		return fence{}, false
	}
	return fence{match[1], match[2], match[3]}, true
}

// A parser reads a reply line by line. It is no Markdown parser, because an edit runs to its own end
// marker, whatever fences it quotes, and needs none around it.
type parser struct {
	parsed
	files scope
	// lines have no line ends, and at is the first that is unread.
	lines []string
	at    int
	// prose is the lines since the last part or block that are not blank.
	prose []string
	// open is the fence of the block of edits that is being read, if any.
	open fence
	// target is the file of the last part, to which an edit with no name belongs too.
	target string
	// unnamed are the whole blocks that have no name and are not plainly examples.
	unnamed [][]string
}

func parse(reply string, files scope) (parsed, error) {
	reply = strings.ReplaceAll(strings.TrimPrefix(reply, byteOrderMark), "\r\n", "\n")
	p := parser{files: files, lines: strings.Split(reply, "\n"), target: files.only}
	for p.at < len(p.lines) {
		if err := p.step(); err != nil {
			for ; p.at < len(p.lines) && !p.hasEdits; p.at++ {
				p.hasEdits = isSearch(p.lines[p.at]) || p.startsDiff(p.at)
			}
			return p.parsed, err
		}
		if max(len(p.parts), p.blocks) > maxParts {
			return p.parsed, fmt.Errorf("it held more than %d blocks or edits", maxParts)
		}
	}
	err := p.placeUnnamed()
	return p.parsed, err
}

// step reads at least one line.
func (p *parser) step() error {
	line := p.lines[p.at]
	f, isFence := fenceOn(line)
	switch {
	case isBlank(line):
	case isSearch(line):
		p.hasEdits = true
		return p.searchReplace()
	case p.startsDiff(p.at):
		p.hasEdits = true
		return p.diff()
	case isOtherFormat(line):
		p.hasEdits = true
		return fmt.Errorf("its line %q is not part of a SEARCH/REPLACE edit or a unified diff", clip(line))
	case isFence && p.open.marks != "" && f.label == "":
		p.open, p.prose = fence{}, nil
	case isFence:
		p.blocks++
		return p.block(f)
	default:
		p.prose = append(p.prose, line)
	}
	p.at++
	return nil
}

func isOtherFormat(line string) bool {
	return hasAnyPrefix(strings.TrimSpace(line), "<<<<<", ">>>>>", "*** ") && otherFormat.MatchString(line)
}

// block reads from an opening fence: all of a whole file, but of edits only the fence.
func (p *parser) block(opening fence) error {
	name := p.files.nameInLabel(opening.label)
	isDiff := strings.HasPrefix(opening.label, "diff") || strings.HasPrefix(opening.label, "patch")
	above := p.files.nameAbove(p.prose)
	file := cmp.Or(name, above, p.files.only)
	isPatchFile := strings.HasSuffix(file, ".diff") || strings.HasSuffix(file, ".patch")
	hasMarkers := p.editsAhead(func(i int) bool { return isSearch(p.lines[i]) || !isPatchFile && p.startsDiff(i) })
	if !hasMarkers && (!isDiff || isPatchFile) {
		return p.wholeFile(opening, name)
	}
	p.hasEdits, p.open, p.target = true, opening, cmp.Or(name, above, p.target)
	p.prose = nil
	p.at++
	if !hasMarkers {
		return p.hunk(opening.indent, 0)
	}
	return nil
}

// editsAhead reports whether the block that opens here starts with an edit, or with a path and an edit.
func (p *parser) editsAhead(starts func(line int) bool) bool {
	named := false
	for i := p.at + 1; i < len(p.lines); i++ {
		switch {
		case isBlank(p.lines[i]):
		case starts(i):
			return true
		case named || p.files.nameOn(p.lines[i]) == "":
			return false
		default:
			named = true
		}
	}
	return false
}

// addEdit gives an edit to the file that is named above it, or else to that of the last part.
func (p *parser) addEdit(e edit) error {
	p.target, p.prose = cmp.Or(p.files.nameAbove(p.prose), p.target), nil
	if p.target == "" {
		return errors.New("an edit in it names no file. Put the file's path on the line above the block")
	}
	name, err := p.files.resolve(p.target)
	p.parts = append(p.parts, part{path: name, edit: e})
	return err
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// dedent removes the indentation of a block's markers from its lines, if all of them have it.
func dedent(lines []string, indent string) []string {
	if indent == "" {
		return lines
	}
	dedented := make([]string, len(lines))
	for i, line := range lines {
		var found bool
		if dedented[i], found = strings.CutPrefix(line, indent); !found && !isBlank(line) {
			return lines
		}
	}
	return dedented
}
