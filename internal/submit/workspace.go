package submit

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/tree"
)

// A workspace is a submission's project as it was scanned. The zero value stands for none.
type workspace struct {
	dir  string
	tree *tree.Tree
	// binary holds the hashes of the blobs that are no text.
	binary map[string]bool
}

// scanWorkspace reads the submission's workspace, if it has one, and names it in the plan. It hands put each
// blob, and last the tree itself.
func (in *input) scanWorkspace(put func(hash string, content []byte) error) error {
	if in.submission.Workspace == "" {
		return nil
	}
	dir, err := spec.WorkspaceDir(in.submission)
	if err != nil {
		return fault.Invalid(err)
	}
	binary := map[string]bool{}
	t, err := tree.Scan(dir, func(hash string, content []byte) error {
		if !change.IsText(string(content)) {
			binary[hash] = true
		}
		return put(hash, content)
	})
	if err != nil {
		return err
	}
	in.workspace = workspace{dir: dir, tree: t, binary: binary}
	in.Plan.Workspace = &ledger.Workspace{Dir: dir, Tree: t.ID, FinalCheck: in.submission.FinalCheck}
	return put(t.ID, t.Encode())
}

// stageWorkspace stores the workspace, if there is one.
func (in *input) stageWorkspace(ctx context.Context, to *ledger.Staging) error {
	return in.scanWorkspace(func(hash string, content []byte) error { return cmp.Or(ctx.Err(), to.PutBlob(ctx, hash, content)) })
}

// leavesOut reports whether the folder has a file that the tree lacks.
func (w workspace) leavesOut(name string) bool {
	if _, found := w.tree.Find(name); found || w.tree == nil {
		return false
	}
	_, err := fs.Lstat(os.DirFS(w.dir), name)
	return err == nil
}

// read returns some files by path, as they were scanned.
func (w workspace) read(entries []tree.Entry) (map[string]string, error) {
	files := map[string]string{}
	for _, entry := range entries {
		content, err := fs.ReadFile(os.DirFS(w.dir), entry.Path)
		if err != nil || tree.Hash(content) != entry.Hash {
			return nil, fmt.Errorf("%q changed while the workspace was being read; try again", entry.Path)
		}
		files[entry.Path] = string(content)
	}
	return files, nil
}
