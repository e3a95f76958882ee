package taskpath_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/taskpath"
	"github.com/redraft/redraft/tasks"
)

// project makes a folder with hidden, private, ignored and linked files, and a file beside it.
func project(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "project")
	for _, name := range strings.Fields("../outside.md a.md a/b.md a/[id].md a/i.md .hidden.md .github/c.md .git/d.md .env built.md .gitignore") {
		path := filepath.Join(dir, name)
		testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testenv.Must(t, os.WriteFile(path, []byte("built.md\n"), 0o600))
	}
	for link, target := range map[string]string{"out.md": "../outside.md", "in.md": ".env", "up": ".."} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip("no symbolic links:", err)
		}
	}
	return dir
}

// expect compares names with want, or the error with what follows "error: " in want.
func expect(t *testing.T, what string, names []string, err error, want string) {
	t.Helper()
	if words, refused := strings.CutPrefix(want, "error: "); refused {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %q and %v, want an error with %q", what, names, err, words)
		}
	} else if err != nil || strings.Join(names, " ") != want {
		t.Errorf("%s: got %q and %v, want %s", what, names, err, want)
	}
}

func TestEach(t *testing.T) {
	t.Parallel()
	dir := project(t)
	for _, c := range []struct{ workspace, each, stdin, want string }{
		{"", "**/*.md", "", "a.md a/[id].md a/b.md a/i.md built.md"},
		{".", "**/*.md", "", ".github/c.md .hidden.md a.md a/[id].md a/b.md a/i.md"},
		{"a", "./b*", "", "b.md"},
		{"", ".github/*", "", ".github/c.md"},
		{"", ".*", "", ".gitignore .hidden.md"},
		{"", "a/[id].md", "", "a/[id].md"},
		{"", "*.go", "", "error: matches no file"},
		{"", ".git/*", "", "error: matches no file"},
		{"", "up/*.md", "", "error: each"},
		{"", "../*.md", "", "error: leaves"},
		{"", "a/[", "", "error: malformed"},
		{"", "a", "", "error: add /**"},
		{"", "-", "./a/b.md\r\n\r\na.md\x00" + filepath.Join(dir, "a.md"), "a.md a/b.md"},
		{"", "-", "", "error: stdin"},
		{"", "-", ".env", "error: .env file"},
		{"", "-", "up/outside.md", "error: symbolic link"},
		{".", "-", "built.md", "error: ignored"},
	} {
		names, err := taskpath.Of(tasks.Submission{Dir: dir, Workspace: c.workspace, Each: c.each, Texts: map[string]string{"-": c.stdin}}).Each()
		expect(t, c.each+" "+c.stdin, names, err, c.want)
	}
}

func TestContextForARow(t *testing.T) {
	t.Parallel()
	folder := taskpath.Of(tasks.Submission{Dir: project(t), Each: "*"})
	for _, c := range []struct{ entry, value, want string }{
		{"{{v}}", "a/[id].md", "a/[id].md"},
		{"{{v}}/*.md", "a", "a/[id].md a/b.md a/i.md"},
		{"{{v}}/a.md", ".", "a.md"},
		{"{{v}}", "", ""},
		{"a{{v}}", ".md", "a.md"},
		{".github/{{v}}", "c.md", ".github/c.md"},
		{"{{path}}", "", ".hidden.md"},
		{"{{v}}", "*.md", "error: cannot be read"},
		{"{{v}}", ".hidden.md", "error: hidden"},
		{"{{v}}.hidden.md", "", "error: hidden"},
		{"{{v}}/*", ".github", "error: hidden"},
		{"{{v}}", "../outside.md", "error: leaves"},
		{"{{v}}", "out.md", "error: symbolic link"},
		{"{{v}}", "in.md", "error: symbolic link"},
		{"{{paht}}", "", `error: did you mean "path"`},
	} {
		row, err := taskpath.Row(".hidden.md", tasks.Row{{Column: "v", Value: c.value}})
		testenv.Must(t, err)
		names, err := folder.Context([]string{c.entry}, row)
		expect(t, c.entry+" "+c.value, names, err, c.want)
	}
}

func TestAWorkspaceShowsOnlyWhatItStores(t *testing.T) {
	t.Parallel()
	folder := taskpath.Of(tasks.Submission{Workspace: project(t)})
	for name, want := range map[string]string{
		"./a.md": "built.md\n", "built.md": "error: ignored", ".env": "error: .env file", "in.md": "error: link", "../outside.md": "error: leaves",
	} {
		text, err := folder.Read(name)
		expect(t, name, []string{text}, err, want)
	}
}
