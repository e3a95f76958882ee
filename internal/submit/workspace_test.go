package submit

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/tasks"
)

func writeFiles(t testing.TB, dir string, files map[string]string) string {
	for name, content := range files {
		testenv.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

func TestWhatAWorkspaceRefuses(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), map[string]string{
		"beside": "", "p/.gitignore": "notes\n", "p/notes": "", "p/.env": "", "p/.git/config": "", "p/a.go": "", "p/logo.png": "\x00",
		"p/big/1": strings.Repeat("1", 3<<20), "p/big/2": strings.Repeat("2", 3<<20),
	})
	testenv.Must(t, os.Symlink(t.TempDir(), filepath.Join(dir, "p/link")))
	reads := func(name string) tasks.Submission {
		return tasks.Submission{Workspace: "p", Tasks: []tasks.Spec{{Task: "x", ContextFiles: []string{name}}}}
	}
	writes := func(names ...string) tasks.Submission {
		return tasks.Submission{Workspace: "p", Tasks: []tasks.Spec{{Task: "x", OutputFiles: names}}}
	}
	plain := []tasks.Spec{{Task: "x"}}
	for _, c := range []struct {
		submission tasks.Submission
		want       string
	}{
		{reads("notes"), "Git"},
		{reads(".env"), "is a .env file"},
		{reads("../beside"), "leaves"},
		{reads("beside"), "beside"},
		{writes("notes"), "Git"},
		{writes("logo.png"), "binary"},
		{writes("link/*.go"), "link"},
		{writes(".git/**"), ".git"},
		{writes("A.go"), "only in case"},
		{writes("big/*"), "4 MiB"},
		{tasks.Submission{Workspace: "p", Tasks: []tasks.Spec{{Task: "x", OutputFile: "big"}}}, "is a folder"},
		{tasks.Submission{Workspace: "..", Tasks: plain}, "leaves"},
		{tasks.Submission{Workspace: "p/link", Tasks: plain}, "leaves"},
		{tasks.Submission{Workspace: "p/.git", Tasks: plain}, "never stored"},
		{tasks.Submission{Workspace: "beside", Tasks: plain}, "is a file"},
		{tasks.Submission{FinalCheck: "true", Tasks: plain}, "needs a workspace"},
	} {
		c.submission.Dir = dir
		if _, err := Preview(t.Context(), nil, c.submission, nil); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.submission, err, c.want)
		}
	}
}

func TestAPreviewShowsTheWorkspacesFiles(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), map[string]string{"a.go": "to edit", "guide.md": "to read", "other.md": "unseen", "b.go": "\x00"})
	dry, err := Preview(t.Context(), nil, tasks.Submission{
		Workspace: dir, Tasks: []tasks.Spec{{Task: "x", OutputFiles: []string{"*.go"}, ContextFiles: []string{"./guide.md"}}},
	}, nil)
	testenv.Must(t, err)
	request := dry.First[0].Request
	if text := request.System + request.Prompt; !strings.Contains(text, "to edit") || !strings.Contains(text, "to read") || strings.Contains(text, "unseen") {
		t.Errorf("the prompt is:\n%s", text)
	}
}
