package ledger_test

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/store/sqlite"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func open(t *testing.T) *ledger.Ledger {
	s, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	l, err := ledger.Open(t.Context(), s, true)
	must(t, err)
	return l
}

// stage stages a text that is large enough to be written before the batch is published.
func stage(t *testing.T, l *ledger.Ledger) *ledger.Staging {
	staging, err := l.Stage(t.Context(), &ledger.Plan{})
	must(t, err)
	must(t, staging.Put(t.Context(), "input/0", make([]byte, 1<<20)))
	return staging
}

func publish(t *testing.T, staging *ledger.Staging, key string) (id string, existing bool, err error) {
	return staging.Publish(t.Context(), ledger.Batch{Units: 1, Width: 1, Key: key}, false, func() error { return nil })
}

func TestSweptStagingCannotBePublished(t *testing.T) {
	l := open(t)
	kept, _, err := publish(t, stage(t, l), "")
	must(t, err)
	slow := stage(t, l)
	must(t, l.EmptyTrash(t.Context(), time.Now().Add(time.Hour)))

	if _, _, err := publish(t, slow, ""); err == nil || !strings.Contains(err.Error(), "submit it again") {
		t.Errorf("publishing gave %v", err)
	}
	must(t, l.Fetch(t.Context(), kept, loop.Texts{}, "input/0"))
}

func TestAKeyMakesOneBatchOfMany(t *testing.T) {
	l := open(t)
	var group sync.WaitGroup
	ids := make([]string, 6)
	for i := range ids {
		group.Go(func() {
			id, _, err := publish(t, stage(t, l), "nightly")
			ids[i] = id
			must(t, err)
		})
	}
	group.Wait()
	listed := 0
	for id, err := range l.Batches(t.Context(), "") {
		listed++
		if err != nil || strings.Join(ids, "") != strings.Repeat(id, len(ids)) {
			t.Errorf("the list has %s, and the submitters got %v, %v", id, ids, err)
		}
	}
	if listed != 1 {
		t.Errorf("the list has %d batches, want 1", listed)
	}
}

func TestDeleteLeavesNoTextAndFreesTheKey(t *testing.T) {
	l := open(t)
	id, _, err := publish(t, stage(t, l), "nightly")
	must(t, err)
	if err := l.Delete(t.Context(), id); err == nil {
		t.Fatal("an unfinished batch was deleted")
	}
	_, err = l.Update(t.Context(), id, ledger.Want{}, func(txn *ledger.Txn) error {
		txn.Batch.Cancelled = true
		return nil
	})
	must(t, errors.Join(err, l.Delete(t.Context(), id)))

	if err := l.Fetch(t.Context(), id, loop.Texts{}, "input/0"); err == nil {
		t.Error("the text is still there")
	}
	if _, existing, err := publish(t, stage(t, l), "nightly"); existing || err != nil {
		t.Errorf("the key is still taken: %v", err)
	}
}
