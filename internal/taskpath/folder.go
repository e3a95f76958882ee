// Package taskpath finds and reads the files that a submission names, in each, context_files and attachments.
// What it reads is sent to a model, and a task file or its rows may be a stranger's, so no path leaves
// its [Folder].
package taskpath

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/tree"
	"github.com/redraft/redraft/tasks"
)

// Stdin is the name of standard input, in flags and in [tasks.Submission.Texts].
const Stdin = "-"

// A Folder is what a submission's paths are relative to: its workspace, or else its Dir.
type Folder struct {
	// dir is empty for the working folder, which a path that is written out in full may leave.
	dir   string
	each  string
	texts map[string]string
	// stored lists the files of a workspace in order. It is nil if there is no workspace.
	stored func() ([]string, error)
}

// Of returns the folder of a submission. It does not touch the disk.
func Of(s tasks.Submission) *Folder {
	f := &Folder{dir: s.Dir, each: s.Each, texts: s.Texts}
	if s.Workspace == "" {
		return f
	}
	if f.dir = s.Workspace; !filepath.IsAbs(f.dir) {
		f.dir = filepath.Join(s.Dir, f.dir)
	}
	f.stored = sync.OnceValues(func() ([]string, error) {
		if _, err := spec.WorkspaceDir(s); err != nil {
			return nil, err
		}
		names, err := tree.List(f.dir)
		slices.Sort(names)
		return names, err
	})
	return f
}

// Path returns where name is on disk, whether or not that is inside the folder.
func (f *Folder) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(cmp.Or(f.dir, "."), name)
}

// has reports whether anything has this very name, which is then neither a glob nor a template.
func (f *Folder) has(name string) bool {
	if _, given := f.texts[name]; given {
		return true
	}
	_, err := os.Lstat(f.Path(name))
	return err == nil
}

// target follows the links in name, and returns the result relative to the folder.
func (f *Folder) target(name string) (string, error) {
	root, err := realPath(f.Path("."))
	if err != nil {
		return "", err
	}
	file, err := realPath(f.Path(name))
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(root, file)
	return filepath.ToSlash(relative), err
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func (f *Folder) String() string {
	if f.stored != nil {
		return "the workspace " + f.dir
	}
	return cmp.Or(f.dir, "the working folder")
}
