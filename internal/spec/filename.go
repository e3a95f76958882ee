package spec

import (
	"maps"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redraft/redraft/tasks"
)

const (
	maxPathBytes = 1024
	maxPartBytes = 255
)

var (
	windowsDrive  = regexp.MustCompile(`^[A-Za-z]:`)
	windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)`)
)

// checkFolder makes sure that the draft and the task's files can all be written into one folder, even
// on a file system that ignores case.
func (p *problems) checkFolder(s *tasks.Spec) {
	if len(s.Files) == 0 {
		return
	}
	owners := map[string]string{fold(path.Clean(DraftFile(*s))): "the draft, " + Quote(DraftFile(*s))}
	for _, name := range slices.Sorted(maps.Keys(s.Files)) {
		if !p.fileName("files", name) {
			continue
		}
		key := fold(path.Clean(name))
		if owner, taken := owners[key]; taken {
			p.add("files", Quote(name)+" is the same file as "+owner)
		} else {
			owners[key] = Quote(name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(owners)) {
		for at := range len(key) {
			if key[at] == '/' && owners[key[:at]] != "" {
				p.add("files", owners[key]+" needs a folder where there is a file, "+owners[key[:at]])
			}
		}
	}
}

// fileName refuses a name that leaves its folder on any system, or that this system cannot write.
func (p *problems) fileName(field, name string) (ok bool) {
	problem := nameProblem(name, runtime.GOOS == "windows")
	if problem != "" {
		p.add(field, Quote(name)+" "+problem)
	}
	return problem == ""
}

// nameProblem applies Windows's stricter rules only on Windows. Names often come from titles in a
// spreadsheet, and "What is Go?.md" is valid everywhere else.
func nameProblem(name string, windows bool) string {
	parts := strings.Split(strings.TrimPrefix(name, "./"), "/")
	switch {
	case len(name) > maxPathBytes:
		return "is longer than 1,024 bytes"
	case strings.HasPrefix(name, "/") || windowsDrive.MatchString(name) || slices.Contains(parts, ".."):
		return `leaves its folder; use a relative name without ".."`
	case strings.Contains(name, `\`):
		return "holds a backslash; put / between folders"
	case windows && strings.ContainsAny(name, `<>:"|?*`):
		return `holds one of < > : " | ? *, which Windows does not allow in a file name`
	case !utf8.ValidString(name) || strings.ContainsFunc(name, isInvisible):
		return "holds a control character"
	}
	for _, part := range parts {
		switch {
		case part == "" || part == ".":
			return "has a part without a name"
		case len(part) > maxPartBytes:
			return "has a part longer than 255 bytes"
		case windows && strings.TrimRight(part, ". ") != part:
			return "has a part that ends in a dot or a space, which Windows drops"
		case windows && windowsDevice.MatchString(part):
			return "names a device on Windows"
		}
	}
	return ""
}

// isInvisible also covers the marks that reverse text, which can disguise an extension.
func isInvisible(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
