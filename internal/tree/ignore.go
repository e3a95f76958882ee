package tree

import (
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A rule is one line of an ignore file.
type rule struct {
	// base is the folder that the rule applies under, with its final separator.
	base string
	glob string
	// An anchored rule matches the path from base, and any other the last name alone.
	anchored, foldersOnly, negated bool
}

// rules are those that hold in one folder.
type rules struct {
	// list is in rising order of precedence.
	list []rule
	// foldCase is Git's core.ignoreCase.
	foldCase bool
}

// ignores reports whether the last rule that matches an absolute path excludes it.
func (rs rules) ignores(path string, isFolder bool) bool {
	for _, r := range slices.Backward(rs.list) {
		name := strings.ReplaceAll(strings.TrimPrefix(path, r.base), separator, "/")
		if !r.anchored {
			name = name[strings.LastIndexByte(name, '/')+1:]
		}
		if rs.foldCase {
			r.glob, name = strings.ToLower(r.glob), strings.ToLower(name)
		}
		if (isFolder || !r.foldersOnly) && doublestar.MatchUnvalidated(r.glob, name) {
			return !r.negated
		}
	}
	return false
}

const separator = string(os.PathSeparator)

// with adds the rules of an ignore file, if there is one, for the paths under a folder.
func (rs rules) with(file, folder string) (rules, error) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return rs, nil
	}
	content, err := os.ReadFile(file)
	rs.list = slices.Clip(rs.list)
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
		if r, ok := parseRule(strings.TrimRight(line, "\r\n")); ok {
			r.base = strings.TrimSuffix(folder, separator) + separator
			rs.list = append(rs.list, r)
		}
	}
	return rs, err
}

// gitToGlob respells what Git and doublestar read differently: braces and named classes.
var gitToGlob = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, `{`, `\{`, `}`, `\}`,
	"[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9",
	"[:xdigit:]", "0-9a-fA-F", "[:space:]", " \t\r\n", "[:blank:]", " \t")

func parseRule(line string) (r rule, ok bool) {
	glob := strings.TrimRight(line, " ")
	if strings.HasSuffix(glob, `\`) && glob != line {
		glob += " "
	}
	glob, r.negated = strings.CutPrefix(glob, "!")
	glob, r.foldersOnly = strings.CutSuffix(glob, "/")
	r.anchored = strings.Contains(glob, "/")
	if strings.HasSuffix(glob, "/**") {
		glob += "/*" // To Git this is what the folder holds, and not the folder.
	}
	r.glob = gitToGlob.Replace(strings.TrimPrefix(glob, "/"))
	return r, r.glob != "" && line[0] != '#' && doublestar.ValidatePattern(r.glob)
}
