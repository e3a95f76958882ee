package spec

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/redraft/redraft/internal/tree"
	"github.com/redraft/redraft/tasks"
)

// ErrFolderOutside refuses a folder that a task file names and that is not under its own.
var ErrFolderOutside = errors.New("leaves the task file's folder; name a folder under it, or give --workspace on the command line")

// WorkspaceDir returns the absolute path of a submission's workspace. With Dir set, a relative one cannot
// leave it, not even through a symbolic link. The error is a [*FieldError].
func WorkspaceDir(s tasks.Submission) (string, error) {
	dir, err := workspaceDir(s.Dir, s.Workspace)
	if err != nil {
		return "", &FieldError{Field: "workspace", Message: Quote(s.Workspace) + " " + err.Error()}
	}
	return dir, nil
}

func workspaceDir(base, dir string) (string, error) {
	if base != "" && !filepath.IsAbs(dir) {
		root, err := os.OpenRoot(base)
		if err != nil {
			return "", err
		}
		defer root.Close()
		if _, err := root.Stat(dir); !filepath.IsLocal(dir) || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", ErrFolderOutside
		}
		dir = filepath.Join(base, dir)
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return "", errors.New("is a file; name the project's folder")
	}
	target, _ := filepath.EvalSymlinks(dir)
	if tree.IsPrivate(filepath.ToSlash(dir)) || tree.IsPrivate(filepath.ToSlash(target)) {
		return "", errors.New("is inside .git or .env, which are never stored")
	}
	return filepath.Abs(dir)
}
