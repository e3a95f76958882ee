package spec

import (
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/tree"
	"github.com/redraft/redraft/tasks"
)

var (
	globEscape = regexp.MustCompile(`\\([*?\[\]{}\\])`)
	// severalNames matches "a.go, b.go", but not "Smith, John.md" or "{a.go,b.go}".
	severalNames = regexp.MustCompile(`^[^{]*\.\pL\w*[,;].*\.\pL\w*$`)
)

// checkOutputFiles makes sure that every name and glob stays in its folder, and out of private files.
func (p *problems) checkOutputFiles(s *tasks.Spec) {
	const field = "output_files"
	if len(s.OutputFiles) > 0 && s.OutputFile != "" {
		p.add(field, "cannot go together with output_file; list that file here too")
	}
	spelled := map[string]string{}
	for _, entry := range tidyPaths(s.OutputFiles) {
		if problem := outputEntryProblem(entry); problem != "" {
			p.add(field, Quote(entry)+" "+problem)
		} else if other, seen := spelled[fold(entry)]; seen && other != entry {
			p.add(field, Quote(entry)+" differs only in case from "+Quote(other))
		}
		spelled[fold(entry)] = entry
	}
}

func outputEntryProblem(entry string) string {
	name := globEscape.ReplaceAllString(entry, "$1")
	_, isName := change.Prefix(entry)
	switch {
	case strings.TrimSpace(entry) == "": // Every list of paths refuses that.
		return ""
	case strings.Contains(entry, "{{"):
		return "holds a placeholder, and there are no rows to fill it in; add --each or --rows"
	case strings.HasSuffix(entry, "/"):
		return "is a folder; add ** for the files in it"
	case severalNames.MatchString(entry):
		return "looks like several names; repeat the flag, use a list, or put semicolons between them in a table"
	case tree.IsPrivate(name):
		return "is inside .git or is a .env file, which no draft may write"
	case !doublestar.ValidatePattern(entry):
		return `is a malformed glob; close its [ or {, or put \ before it`
	}
	return nameProblem(name, isName && runtime.GOOS == "windows")
}

// tidyPaths returns a copy of paths without their "./" parts, which {{dir}} gives for a file at the top.
func tidyPaths(paths []string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		paths[i] = strings.TrimPrefix(dropInnerDots(path), "./")
	}
	return paths
}

func dropInnerDots(path string) string {
	for strings.Contains(path, "/./") {
		path = strings.ReplaceAll(path, "/./", "/")
	}
	return path
}
