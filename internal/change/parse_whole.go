package change

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/redraft/redraft/internal/draft"
)

// exampleCue matches the words that introduce a block which is not a file.
var exampleCue = regexp.MustCompile(`(?i)\b(examples?|usage|run|running|outputs?|prints?|install|you can|to use (it|this|them))\b`)

// wholeFile reads a block that holds no edits. labelled is the path in its label, if any.
func (p *parser) wholeFile(opening fence, labelled string) error {
	intro, first := "", ""
	if len(p.prose) > 0 {
		intro = p.prose[len(p.prose)-1]
	}
	if p.at+1 < len(p.lines) {
		first = p.files.fileOn(p.lines[p.at+1])
	}
	above := p.files.nameAbove(p.prose)
	isExample := exampleCue.MatchString(clip(intro))
	isAside := draft.IsAside(opening.label, cmp.Or(labelled, above, first, p.files.only))
	name := cmp.Or(labelled, above, first)
	// A path that stands alone is a name. One in a sentence may only be talked about.
	if labelled == "" && (above == "" || above != p.files.nameOn(intro)) {
		switch {
		case isAside:
			name = ""
		case first != "" && (above == "" || p.files.list.Allows(p.files.tidy(first))):
			name = first
		case isExample:
			name, isExample = "", !p.files.list.Allows(p.files.tidy(above)) || above == ""
		}
	}
	end, err := p.closingFence(opening, cmp.Or(name, p.files.only))
	if err != nil {
		return err
	}
	lines := dedent(p.lines[p.at+1:end], opening.indent)
	if name != "" && saysNoChange(intro) { // The block may only quote the file that the sentence names.
		if err := checkUnnamed(name, strings.Join(lines, "\n"), p.files.current[p.files.tidy(name)]); err != nil {
			return err
		}
	}
	p.at, p.prose, p.open = end+1, nil, fence{}
	if name != "" {
		return p.addWhole(name, lines)
	}
	if !isAside && !isExample {
		p.unnamed = append(p.unnamed, lines)
	}
	return nil
}

// closingFence returns the line that ends the block which opens here. Models nest fences of the same
// length, which Markdown does not allow, so it pairs those up where it can.
func (p *parser) closingFence(opening fence, name string) (int, error) {
	subject := cmp.Or(name, "a file")
	depth := 0
	for i, f := p.nextFence(opening, p.at); i < len(p.lines); i, f = p.nextFence(opening, i) {
		switch {
		case f.label != "":
			depth++
		case depth > 0:
			depth--
		case !p.mayOpenInner(opening, i, name):
			return i, nil
		case draft.IsDocument(name) && !isBlank(p.lines[i+1]):
			depth++
		default:
			return 0, fmt.Errorf("it is not clear where the block for %s ends. Fence a file that holds fences with four backticks", clip(subject))
		}
	}
	return 0, fmt.Errorf("the block for %s has no closing fence, so it may be cut short. Fence a file that holds fences with four backticks", clip(subject))
}

// nextFence returns the first fence below a line that could close opening, or the number of lines.
func (p *parser) nextFence(opening fence, line int) (int, fence) {
	for i := line + 1; i < len(p.lines); i++ {
		f, ok := fenceOn(p.lines[i])
		if ok && strings.HasPrefix(f.marks, opening.marks) && len(strings.ReplaceAll(f.indent, "\t", "    ")) < len(opening.indent)+4 {
			return i, f
		}
	}
	return len(p.lines), fence{}
}

// mayOpenInner reports whether a bare fence may start a block inside the file, instead of ending the file.
func (p *parser) mayOpenInner(opening fence, line int, name string) bool {
	next, f := p.nextFence(opening, line)
	if next == len(p.lines) || f.label != "" {
		return false
	}
	if draft.IsDocument(name) {
		between := strings.TrimSpace(strings.Join(p.lines[line+1:next], "\n"))
		return between != "" && p.files.fileOn(between[strings.LastIndexByte(between, '\n')+1:]) == ""
	}
	end, _ := p.nextFence(opening, next)
	above := strings.Join(p.lines[p.at+1:line], "\n") + "\n"
	return draft.InsideCode(above+strings.Join(p.lines[line:end], "\n"), len(above))
}

func (p *parser) addWhole(name string, lines []string) error {
	name, err := p.files.resolve(name)
	if err != nil {
		return err
	}
	old := strings.TrimPrefix(p.files.current[name], byteOrderMark)
	if len(lines) > 0 && p.files.tidy(p.files.nameOn(lines[0])) == name && !strings.HasPrefix(old, lines[0]) && !isTitle(lines[0], name) {
		lines = lines[1:]
		if err := p.checkOneFile(name, lines, old); err != nil {
			return err
		}
	}
	content := ""
	if len(lines) > 0 {
		content = strings.Join(lines, "\n") + "\n"
	}
	if line := draft.Omission(content, name, old); line != "" {
		return fmt.Errorf("it left out part of %s at %q. Send the whole file, or SEARCH/REPLACE edits", name, line)
	}
	p.parts, p.target = append(p.parts, part{path: name, whole: &content}), name
	return nil
}

func isTitle(line, name string) bool { return draft.IsDocument(name) && strings.HasPrefix(line, "#") }

// checkOneFile refuses a block that starts with its file's path and goes on with that of another.
func (p *parser) checkOneFile(name string, lines []string, old string) error {
	for i, line := range lines {
		if i == 0 || !isBlank(lines[i-1]) || !strings.Contains(line, ".") || indentOf(line) != "" {
			continue
		}
		if other := p.files.fileOn(line); other != "" && p.files.list.Allows(p.files.tidy(other)) && !strings.Contains(old, line) {
			return fmt.Errorf("it put %s and %s in one block. Give each file a block of its own", name, other)
		}
	}
	return nil
}

// placeUnnamed takes a reply's only block for the list's only name. Any other block with no name is a flaw.
func (p *parser) placeUnnamed() error {
	switch {
	case len(p.unnamed) == 0:
		return nil
	case len(p.unnamed) == 1 && len(p.parts) == 0 && p.files.only != "":
		if err := checkUnnamed(p.files.only, strings.Join(p.unnamed[0], "\n"), p.files.current[p.files.only]); err != nil {
			return err
		}
		return p.addWhole(p.files.only, p.unnamed[0])
	}
	start, _, _ := strings.Cut(strings.TrimSpace(strings.Join(p.unnamed[0], "\n")), "\n")
	return fmt.Errorf("the block that starts with %q names no file. Put each file's path on the line above its block, and send no other blocks", clip(start))
}
