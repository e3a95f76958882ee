package e2e

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
)

var (
	checkout  = os.DirFS("..")
	codeBlock = regexp.MustCompile("(?ms)^```\\w*\n(.*?)^```$")
)

func page(t *testing.T, name string) string {
	t.Helper()
	text, err := fs.ReadFile(checkout, name)
	testenv.Must(t, err)
	return strings.ReplaceAll(string(text), "\r", "")
}

func TestTheCommandsOfTheREADMEWork(t *testing.T) {
	t.Parallel()
	prints := map[string][]string{
		"Redraft":                {"scripted", "draft 1 of"},
		"Fill a sheet":           {"Task 3", `"legs": 3`},
		"Change a project":       {"+const New"},
		"Review by hand":         {"held", "late parcel"},
		"Run a fleet":            {"Release note,approved"},
		"Call it from a program": {`"task":"Name a use for a cork."`, `"state":"approved"`},
	}
	for section := range strings.SplitSeq(strings.TrimPrefix(page(t, "README.md"), "# "), "\n## ") {
		heading, _, _ := strings.Cut(section, "\n")
		if !strings.Contains(section, "```") {
			continue
		}
		want, known := prints[heading]
		delete(prints, heading)
		t.Run(heading, func(t *testing.T) {
			t.Parallel()
			if !known {
				t.Fatal("say in this test what these commands print")
			}
			follow(t, section).Exits(ok).Prints(want...)
		})
	}
	same(t, "sections that have lost their commands", len(prints), 0)
}

// follow types a section's commands into one shell.
func follow(t *testing.T, section string) rig.Result {
	const usualRedis = "redis://localhost:6379"
	shell, r, redis := testenv.Need(t, "bash"), rig.New(t), usualRedis
	if strings.Contains(section, usualRedis) {
		redis = testenv.Redis(t).URL
	}
	if strings.Contains(section, "--workspace") {
		r = goProject(t, r)
	} else {
		testenv.Must(t, os.CopyFS(r.Path("examples"), os.DirFS("../examples")))
	}
	if strings.Contains(section, "--output-schema") {
		r.Script(answer(anyDraft, scripted.Reply{Text: `{"title": "Stool", "colour": "brown", "legs": 3}`}))
	}
	// The rig has built and installed the programs, and this is one of the tests.
	typed := strings.NewReplacer(usualRedis, redis, "go run ./cmd/", "", "go install ./cmd/...", "", "\ngo test ./...", "")
	script := "trap 'for job in $(jobs -p); do kill $job; done; wait' EXIT\n"
	for _, block := range codeBlock.FindAllStringSubmatch(section, -1) {
		script += typed.Replace(block[1])
	}
	return r.Launch(r.Command(shell, "-ec", script)).Wait()
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, err := fs.Glob(checkout, "docs/*.md")
	testenv.Must(t, err)
	for _, name := range pages {
		holds(t, "the README's table", page(t, "README.md"), "]("+name+")")
	}
	link := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	for _, name := range append(pages, "README.md", "examples/README.md") {
		for _, found := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(page(t, name), ""), -1) {
			target, anchor := name, found[2]
			if found[1] != "" {
				target = path.Join(path.Dir(name), found[1])
			}
			if _, err := fs.Stat(checkout, target); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if anchor != "" && !slices.Contains(anchors(page(t, target)), anchor) {
				t.Errorf("%s: %s has no heading for #%s", name, target, anchor)
			}
		}
	}
}

func anchors(text string) (found []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		found = append(found, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return found
}

// goProject makes the working folder a module with one file, and has the worker rewrite it.
func goProject(t *testing.T, r *rig.Rig) *rig.Rig {
	r.WriteFile("go.mod", "module a\n")
	r.WriteFile("a.go", "package a\n\nconst Old = 1\n")
	r.Script(answer(anyDraft, scripted.Reply{Text: "a.go\n```go\npackage a\n\nconst New = 1\n```"}))
	t.Cleanup(func() { holds(t, "a.go", r.ReadFile("a.go"), "New") })
	return r
}
