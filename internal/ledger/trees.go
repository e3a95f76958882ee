package ledger

import (
	"context"
	"fmt"
	"slices"

	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/internal/tree"
)

// Tree returns a state of a batch's workspace, which the caller must not change.
func (l *Ledger) Tree(ctx context.Context, batch, id string) (*tree.Tree, error) {
	return l.trees.get(ctx, store.Key{Space: batch, Name: id}, l.loadTree)
}

func (l *Ledger) loadTree(ctx context.Context, key store.Key) (loaded sized[*tree.Tree], err error) {
	err = l.Blobs(key.Space)(ctx, []string{key.Name}, func(_ string, encoded []byte) error {
		t, err := tree.Decode(encoded)
		if err != nil {
			return fmt.Errorf("%w: tree %s of %s: %w", ErrDamaged, key.Name, key.Space, err)
		}
		loaded = sized[*tree.Tree]{t, len(encoded)}
		return nil
	})
	return loaded, err
}

// PutBlob stages a file's content, or an encoded tree.
func (s *Staging) PutBlob(ctx context.Context, hash string, content []byte) error {
	return putPieces(s.id, hash, content, func(key store.Key, piece []byte) error { return s.Put(ctx, key.Name, piece) })
}

// PutTree stores a later state of a folder in a published batch. It writes only the blobs that are new.
//
// Drafted has the paths that drafts have written in the folder. If a .gitignore is among them, only those and the
// submitted paths are taken, so that no draft can let an ignored file into the store.
func (l *Ledger) PutTree(ctx context.Context, batch, dir string, drafted []string) (*tree.Tree, error) {
	submitted, err := l.submittedTree(ctx, batch)
	if err != nil {
		return nil, err
	}
	stored, known := map[string]bool{}, map[string]bool{}
	for _, entry := range submitted.Under("") {
		stored[entry.Hash], known[entry.Path] = true, true
	}
	for _, path := range drafted {
		known[path] = true
	}
	trustRules := !slices.ContainsFunc(drafted, tree.IsIgnoreFile)
	w := &batchWriter{ledger: l, batch: batch}
	put := func(hash string, content []byte) error {
		if stored[hash] {
			return nil
		}
		if first, _, err := l.get(ctx, pieceKey(batch, hash, 0)); err != nil || first.Exists() {
			return err
		}
		return putPieces(batch, hash, content, func(key store.Key, piece []byte) error { return w.put(ctx, key, piece) })
	}
	t, err := tree.ScanOnly(dir, func(path string) bool { return trustRules || known[path] }, put)
	if err != nil {
		return nil, err
	}
	if err := put(t.ID, t.Encode()); err != nil {
		return nil, err
	}
	return t, w.flush(ctx)
}

// submittedTree is nil, which is an empty tree, for a batch without a workspace.
func (l *Ledger) submittedTree(ctx context.Context, batch string) (*tree.Tree, error) {
	plan, err := l.Plan(ctx, batch)
	if err != nil || plan.Workspace == nil {
		return nil, err
	}
	return l.Tree(ctx, batch, plan.Workspace.Tree)
}

// A batchWriter adds records to a published batch in chunks. Each commit is guarded by the batch's record,
// so none lands after the batch was deleted.
type batchWriter struct {
	ledger *Ledger
	batch  string
	puts   []store.Put
	bytes  int
}

func (w *batchWriter) put(ctx context.Context, key store.Key, value []byte) error {
	w.puts = append(w.puts, store.Put{Key: key, Value: value})
	if w.bytes += len(value); w.bytes < chunkBytes && len(w.puts) < chunkTexts {
		return nil
	}
	return w.flush(ctx)
}

func (w *batchWriter) flush(ctx context.Context) error {
	puts := w.puts
	w.puts, w.bytes = nil, 0
	return untilStored(func() error {
		t, err := w.ledger.Read(ctx, w.batch, Want{})
		if err != nil || len(puts) == 0 {
			return err
		}
		tx := store.NewTx()
		tx.Expect(t.batchKey(), t.batch.Version)
		tx.Puts = puts
		return w.ledger.store.Commit(ctx, tx)
	})
}
