package check

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/redraft/redraft/internal/tree"
)

// projects unpacks each tree once on a host.
type projects struct {
	cache projectCache
	// verified has the ids of the trees whose files this process has written, or compared with their hashes.
	// That catches what a power cut or a cleaning tool did to the cache.
	verified sync.Map
}

// open returns a folder with the project's tree, which nobody may change, and which stays until release is
// called. The folder is "" if the cache cannot be used: the check then gets its copy from the store.
func (p *projects) open(ctx context.Context, project *Project) (folder string, release func(), err error) {
	if project == nil || len(project.Tree.Under("")) == 0 {
		return "", func() {}, nil
	}
	entry, err := p.cache.acquire(ctx, "tree "+project.Tree.ID)
	if err != nil {
		return "", func() {}, ctx.Err()
	}
	if !p.isReady(entry, project.Tree) {
		if err := entry.write(ctx, func() error { return p.fill(ctx, entry, project) }); err != nil {
			entry.release()
			return "", nil, err
		}
	}
	return entry.path("files"), entry.release, nil
}

func (p *projects) isReady(entry *cacheEntry, t *tree.Tree) bool {
	_, verified := p.verified.Load(t.ID)
	return verified && entry.has(readyMark)
}

func (p *projects) fill(ctx context.Context, entry *cacheEntry, project *Project) error {
	folder, mark := entry.path("files"), entry.path(readyMark)
	if p.isReady(entry, project.Tree) {
		return nil
	}
	if !entry.has(readyMark) || !isIntact(folder, project.Tree) {
		if err := errors.Join(os.RemoveAll(mark), os.RemoveAll(folder), os.Mkdir(folder, 0o755)); err != nil {
			return noRoom(err)
		}
		if err := unpack(ctx, folder, project.Tree.Entries, project.Blobs); err != nil {
			_ = os.RemoveAll(folder) // Otherwise the next attempt does.
			return err
		}
		if err := os.Mkdir(mark, 0o700); err != nil {
			return noRoom(err)
		}
	}
	p.verified.Store(project.Tree.ID, true)
	return nil
}

func isIntact(folder string, t *tree.Tree) bool {
	return !slices.ContainsFunc(t.Entries, func(entry tree.Entry) bool {
		content, err := readEntry(folder, entry)
		return err != nil || tree.Hash(content) != entry.Hash
	})
}

func readEntry(folder string, entry tree.Entry) ([]byte, error) {
	path := filepath.Join(folder, entry.Path)
	if !entry.IsLink() {
		return os.ReadFile(path)
	}
	target, err := os.Readlink(path)
	return []byte(filepath.ToSlash(target)), err
}

// copyProject copies into folder the files of the project that the request's own do not replace.
func (r Request) copyProject(ctx context.Context, folder scratch) error {
	if r.Project == nil {
		return nil
	}
	replaced := map[string]bool{}
	for name := range r.Files {
		replaced[filepath.ToSlash(filepath.Clean(name))] = true
	}
	rest := slices.DeleteFunc(slices.Clone(r.tree().Under("")), func(entry tree.Entry) bool { return replaced[entry.Path] })
	if r.unpacked == "" {
		return unpack(ctx, folder.files(), rest, r.Project.Blobs)
	}
	return unpack(ctx, folder.files(), rest, blobsIn(r.unpacked, rest))
}

// blobsIn reads the contents of entries from a folder in which they are unpacked.
func blobsIn(folder string, entries []tree.Entry) tree.Blobs {
	byHash := map[string]tree.Entry{}
	for _, entry := range entries {
		byHash[entry.Hash] = entry
	}
	return func(_ context.Context, hashes []string, each func(string, []byte) error) error {
		for _, hash := range hashes {
			content, err := readEntry(folder, byHash[hash])
			if err == nil {
				err = each(hash, content)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}
