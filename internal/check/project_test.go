//go:build unix

package check

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/tree"
)

// newProject makes a project from contents by path. "-> " starts a link's target, and *.sh is executable.
func newProject(files map[string]string) *Project {
	project, blobs := &Project{Tree: &tree.Tree{}}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		content, isLink := strings.CutPrefix(files[name], "-> ")
		entry := tree.Entry{Path: name, Mode: 0o644, Size: int64(len(content)), Hash: fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
		if isLink {
			entry.Mode = fs.ModeSymlink
		} else if strings.HasSuffix(name, ".sh") {
			entry.Mode = 0o755
		}
		project.Tree.Entries, blobs[entry.Hash] = append(project.Tree.Entries, entry), content
	}
	project.Tree.ID = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, project.Tree.Entries)))
	project.Blobs = func(_ context.Context, hashes []string, each func(string, []byte) error) error {
		for _, hash := range hashes {
			if err := each(hash, []byte(blobs[hash])); err != nil {
				return err
			}
		}
		return nil
	}
	return project
}

func TestProject(t *testing.T) { eachSandbox(t, testProject) }

func testProject(t *testing.T, runner *Runner) {
	outside := t.TempDir()
	project := newProject(map[string]string{
		"a.txt": "a", "pkg/b.txt": "b", "run.sh": "echo old", "plain": "", "link": "-> a.txt",
		"out": "-> " + outside, "out.txt": "-> " + filepath.Join(outside, "x"),
	})
	for _, c := range []struct {
		command string
		files   map[string]string
		want    string
	}{
		{"cat link pkg/b.txt pkg/c.txt", map[string]string{"./a.txt": "A", "pkg/c.txt": "c"}, "Abc"},
		{"./run.sh; test ! -x plain", map[string]string{"run.sh": "printf new", "plain": "#!/bin/sh"}, "new"},
		{"cat link a.txt out.txt", map[string]string{"link": "L", "out.txt": "O"}, "LaO"},
		{`printf %s "$REDRAFT_FILES"`, nil, "it's $(id).txt\npkg/b.txt"},
		{"echo spoiled >a.txt && rm -r pkg && mkdir pkg && ls pkg && touch new", nil, ""},
		{"cat a.txt pkg/b.txt; test ! -e new", nil, "ab"},
	} {
		got := run(t, runner, Request{Command: c.command, Files: c.files, Project: project, Changed: []string{"it's $(id).txt", "pkg/b.txt"}})
		if !got.Passed || got.Output != c.want {
			t.Errorf("%s: got %+v, want %q", c.command, got, c.want)
		}
	}
	for _, name := range []string{"out/x", "a.txt/x", "pkg"} {
		got := run(t, runner, Request{Command: "true", Files: map[string]string{name: "x"}, Project: project})
		if got.Passed || !strings.Contains(got.Output, "clashes") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if written, _ := os.ReadDir(outside); len(written) > 0 {
		t.Errorf("%v was written through a link", written)
	}

	many := Request{Command: "true", Project: project, Changed: slices.Repeat([]string{"some/path.txt"}, 20_000)}
	if got := run(t, runner, many); !got.Passed {
		t.Errorf("with many changed files: %+v", got)
	}
	many.Command = "cat $REDRAFT_FILES"
	if got := run(t, runner, many); got.Passed || !strings.Contains(got.Output, "too many") {
		t.Errorf("with too many files to list: %+v", got)
	}

	lost, down := newProject(map[string]string{"lost": "x"}), errors.New("the store is down")
	lost.Blobs = func(context.Context, []string, func(string, []byte) error) error { return down }
	if _, err := runner.Run(t.Context(), Request{Command: "true", Project: lost}); !errors.Is(err, down) || strings.Contains(err.Error(), "sandbox") {
		t.Errorf("with the store down: %v", err)
	}
}
