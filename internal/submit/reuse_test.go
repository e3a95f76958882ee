package submit

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/internal/store/sqlite"
	"github.com/redraft/redraft/tasks"
)

// A dyingStore fails every commit after some, as if its process had been killed.
type dyingStore struct {
	store.Store
	commitsLeft int
	// written is a key of the last commit that held many texts.
	written store.Key
}

var errDied = errors.New("the process died")

func (s *dyingStore) Commit(ctx context.Context, tx *store.Tx) error {
	if s.commitsLeft--; s.commitsLeft < 0 {
		return errDied
	}
	if len(tx.Puts) > 100 {
		s.written = tx.Puts[1].Key
	}
	return s.Store.Commit(ctx, tx)
}

func TestACrashDuringAReuseLeavesNoHalfBatch(t *testing.T) {
	const jobs, plenty = 700, 1 << 20
	ctx, accept := t.Context(), func(ledger.Demand) error { return nil }
	file, err := sqlite.Open(ctx, filepath.Join(t.TempDir(), "db"))
	testenv.Must(t, err)
	defer file.Close()
	dying := &dyingStore{Store: file, commitsLeft: plenty}
	l, err := ledger.Open(ctx, dying, true)
	testenv.Must(t, err)

	var s tasks.Submission
	var numbers []int
	for i := range jobs {
		s.Tasks, numbers = append(s.Tasks, tasks.Spec{Task: fmt.Sprint(i), Review: new(false)}), append(numbers, i+1)
	}
	old, _, err := Store(ctx, l, s, accept)
	testenv.Must(t, err)
	_, err = l.Update(ctx, old, ledger.Want{Jobs: numbers, Counters: true}, func(txn *ledger.Txn) error {
		texts := loop.Texts{}
		for _, n := range numbers {
			draft := texts.Add(n, 0, "reply", fmt.Sprint("draft ", n))
			txn.Job(n).Drafted(loop.Attempt{Reply: draft, Draft: draft, Digest: loop.Digest(texts.Of(draft))})
		}
		txn.PutTexts(texts)
		txn.Batch.Opened = jobs
		return nil
	})
	testenv.Must(t, err)

	s.Reuse = old
	for commits := 0; ; commits++ {
		dying.commitsLeft, dying.written = commits, store.Key{}
		if _, _, err = Store(ctx, l, s, accept); err == nil {
			if commits < 2 {
				t.Fatal("no crash came between two commits")
			}
			return
		}
		if !errors.Is(err, errDied) {
			t.Fatal(err)
		}
		dying.commitsLeft = plenty
		for id, err := range l.Batches(ctx, "") {
			testenv.Must(t, err)
			testenv.Same(t, id, old)
		}
		testenv.Must(t, l.EmptyTrash(ctx, time.Now().Add(time.Hour)))
		if key := dying.written; commits > 0 && l.Fetch(ctx, key.Space, loop.Texts{}, key.Name) == nil {
			t.Errorf("after %d commits, %v was not swept", commits, key)
		}
	}
}
