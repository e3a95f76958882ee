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

// fileNames refuses a name that leaves its folder on any system, or that this one cannot write.
func (f *faults) fileNames(s tasks.Spec) {
	if s.OutputFile != "" {
		f.fileName("output_file", s.OutputFile)
	}
	if len(s.Files) == 0 {
		return
	}
	owners := map[string]string{fold(path.Clean(DraftFile(s))): "the draft, " + Quote(DraftFile(s))}
	for _, name := range slices.Sorted(maps.Keys(s.Files)) {
		if !f.fileName("files", name) {
			continue
		}
		key := fold(path.Clean(name))
		if owner, taken := owners[key]; taken {
			f.add("files", "%s is the same file as %s", Quote(name), owner)
		} else {
			owners[key] = Quote(name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(owners)) {
		for at := range len(key) {
			if key[at] == '/' && owners[key[:at]] != "" {
				f.add("files", "%s needs a folder where there is a file, %s", owners[key], owners[key[:at]])
			}
		}
	}
}

func (f *faults) fileName(field, name string) (ok bool) {
	fault := nameFault(name, runtime.GOOS == "windows")
	if fault != "" {
		f.add(field, "%s %s", Quote(name), fault)
	}
	return fault == ""
}

// nameFault keeps the rules that only Windows has to Windows: names come from titles in spreadsheets,
// and "What is Go?.md" is a good one elsewhere.
func nameFault(name string, windows bool) string {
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
