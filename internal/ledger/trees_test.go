package ledger_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/internal/store/sqlite"
	"github.com/redraft/redraft/internal/tree"
)

// A watchedStore shows each commit to a test before it is made.
type watchedStore struct {
	store.Store
	before func(*store.Tx)
}

func (s *watchedStore) Commit(ctx context.Context, tx *store.Tx) error {
	s.before(tx)
	return s.Store.Commit(ctx, tx)
}

func watchedBatch(t *testing.T) (*ledger.Ledger, *watchedStore, string) {
	file, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	testenv.Must(t, err)
	t.Cleanup(func() { file.Close() })
	s := &watchedStore{file, func(*store.Tx) {}}
	l, err := ledger.Open(t.Context(), s, true)
	testenv.Must(t, err)
	id, _, err := publish(t, stage(t, l), "")
	testenv.Must(t, err)
	return l, s, id
}

func TestATreeComesBackWholeAndGrowsWithItsChanges(t *testing.T) {
	l, s, batch := watchedBatch(t)
	dir, want := t.TempDir(), map[string]string{}
	for _, size := range []int{0, 1, 64 << 10, 64<<10 + 1, 33 * 64 << 10, 3<<20 + 7} {
		name := strconv.Itoa(size)
		want[name] = strings.Repeat("seven..", size)[:size]
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(want[name]), 0o644))
	}
	written := 0
	s.before = func(tx *store.Tx) {
		before := written
		for _, put := range tx.Puts {
			written += len(put.Value)
		}
		if written-before > 2<<20 {
			t.Errorf("one commit holds %d bytes", written-before)
		}
	}
	_, err := l.PutTree(t.Context(), batch, dir, nil)
	testenv.Must(t, err)

	written, want["1"] = 0, "changed"
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "1"), []byte(want["1"]), 0o644))
	later, err := l.PutTree(t.Context(), batch, dir, nil)
	testenv.Must(t, err)
	testenv.Same(t, written, len("changed")+len(later.Encode()))
	stored, err := l.Tree(t.Context(), batch, later.ID)
	testenv.Must(t, err)
	got, err := l.Blobs(batch).Read(t.Context(), stored.Entries)
	testenv.Must(t, err)
	testenv.Same(t, got, want)
}

func TestABatchThatIsDeletedMeanwhileGetsNoBlob(t *testing.T) {
	l, s, batch := watchedBatch(t)
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "a"), []byte("text"), 0o644))
	s.before = func(*store.Tx) {
		s.before = func(*store.Tx) {}
		_, err := l.Update(t.Context(), batch, ledger.Want{}, func(txn *ledger.Txn) error {
			txn.Batch.Cancelled = true
			return nil
		})
		testenv.Must(t, errors.Join(err, l.Delete(t.Context(), batch)))
	}
	if _, err := l.PutTree(t.Context(), batch, dir, nil); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("storing gave %v", err)
	}
	if _, err := l.Blobs(batch).Read(t.Context(), []tree.Entry{{Hash: tree.Hash([]byte("text"))}}); !errors.Is(err, ledger.ErrDamaged) {
		t.Errorf("reading gave %v", err)
	}
}

func TestADraftsIgnoreFileLetsNothingIntoTheStore(t *testing.T) {
	l, _, batch := watchedBatch(t)
	dir := t.TempDir()
	for name, content := range map[string]string{".gitignore": "", "key.pem": "secret", "new": "drafted"} {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	stored, err := l.PutTree(t.Context(), batch, dir, []string{".gitignore", "new"})
	testenv.Must(t, err)
	got, err := l.Blobs(batch).Read(t.Context(), stored.Entries)
	testenv.Must(t, err)
	testenv.Same(t, got, map[string]string{".gitignore": "", "new": "drafted"})
	if _, err := l.Blobs(batch).Read(t.Context(), []tree.Entry{{Hash: tree.Hash([]byte("secret"))}}); !errors.Is(err, ledger.ErrDamaged) {
		t.Errorf("reading the ignored file gave %v", err)
	}
}
