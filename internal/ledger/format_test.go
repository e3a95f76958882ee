package ledger

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/internal/store/sqlite"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openWithTeleport returns a new local ledger that knows one made-up feature.
func openWithTeleport(t *testing.T) *Ledger {
	s, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	noError(t, err)
	t.Cleanup(func() { s.Close() })
	return newLedger(s, true, []string{"teleport"})
}

func publishWith(t *testing.T, l *Ledger, features ...string) (string, error) {
	staging, err := l.Stage(t.Context(), &Plan{})
	noError(t, err)
	id, _, err := staging.Publish(t.Context(), Batch{Units: 1, Width: 1, Features: features}, false, func() error { return nil })
	return id, err
}

func wantFormat(t *testing.T, l *Ledger, want int, prefers2 bool) {
	t.Helper()
	format, _, err := l.readFormat(t.Context())
	noError(t, err)
	prefers, err := l.PrefersFormat2(t.Context())
	if noError(t, err); format != want || prefers != prefers2 {
		t.Errorf("format %d, prefers 2: %t; want %d, %t", format, prefers, want, prefers2)
	}
}

func listBatches(t *testing.T, l *Ledger, after string) (ids []string) {
	for id, err := range l.Batches(t.Context(), after) {
		noError(t, err)
		ids = append(ids, id)
	}
	return ids
}

func TestTheStoreIsRaisedOnlyWithoutFormat1Processes(t *testing.T) {
	l, ctx := openWithTeleport(t), t.Context()
	wantFormat(t, l, 0, true)
	const old = `{"id":"a","host":"elm","pid":4711}`
	tx := store.NewTx()
	tx.Mark(processesIndex, old, score(time.Now().Add(time.Hour)))
	noError(t, l.store.Commit(ctx, tx))
	noError(t, l.Announce(ctx, nil, &Process{ID: "b"}))
	wantFormat(t, l, 0, false)

	plain, err := publishWith(t, l)
	noError(t, err)
	if _, err := publishWith(t, l, "teleport"); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "pid 4711 on elm") {
		t.Errorf("beside a format-1 process: %v", err)
	}
	wantFormat(t, l, 1, false)

	tx = store.NewTx()
	tx.Unmark(processesIndex, old)
	noError(t, l.store.Commit(ctx, tx))
	featured, err := publishWith(t, l, "teleport")
	noError(t, err)
	later, err := publishWith(t, l)
	noError(t, err)
	wantFormat(t, l, 2, true)
	if all, rest := listBatches(t, l, ""), listBatches(t, l, featured); !slices.Equal(all, []string{later, featured, plain}) || !slices.Equal(rest, all[2:]) {
		t.Errorf("the list is %v, and after the second %v", all, rest)
	}
}

// A format-1 program reads the record "batch", deletes what the list "batches" holds, and
// abandons sweeper entries under the spelling that ParseID gives them.
func TestFormat2IsOutOfAFormat1ProgramsReach(t *testing.T) {
	l, ctx := openWithTeleport(t), t.Context()
	id, err := publishWith(t, l, "teleport")
	noError(t, err)
	if record, _, _ := l.get(ctx, store.Key{Space: id, Name: "batch"}); record.Exists() {
		t.Error("it would find the record")
	}
	if listed, _ := l.members(ctx, store.Key{Space: shared, Name: "batches"}, everything); len(listed) > 0 {
		t.Errorf("it would list %v", listed)
	}
	due, err := l.members(ctx, dueBatchesIndex, everything)
	noError(t, err)
	if parsed, _ := ParseID(due[0]); due[0] == parsed.String() {
		t.Errorf("it would abandon %s", due[0])
	}
}

func TestABatchWithAnUnknownFeatureIsLeftAlone(t *testing.T) {
	l, ctx := openWithTeleport(t), t.Context()
	id, err := publishWith(t, l, "teleport")
	noError(t, err)
	plain, err := publishWith(t, l)
	noError(t, err)
	cancel := func(l *Ledger) error {
		_, err := l.Update(ctx, id, Want{}, func(t *Txn) error { t.Batch.Cancelled = true; return nil })
		return err
	}
	older := l.WithFeatures()
	refused := cancel(older)
	if due, err := older.Due(ctx, time.Now(), 1); err != nil || !slices.Equal(due.Batches, []JobID{{Batch: plain}}) {
		t.Errorf("due: %v, %v; want the batch behind it", due, err)
	}
	noError(t, cancel(l))
	for i, err := range []error{refused, older.Delete(ctx, id), older.Rebuild(ctx, id)} {
		if !errors.Is(err, ErrUnsupported) || !strings.Contains(err.Error(), "teleport") {
			t.Errorf("change %d gave %v", i, err)
		}
	}
	noError(t, older.drop(ctx, id))
	_, err = l.Plan(ctx, id)
	noError(t, errors.Join(err, l.Delete(ctx, id)))
	if left, _ := l.Unfinished(ctx, 10); !slices.Equal(left, []string{plain}) || !slices.Equal(listBatches(t, l, ""), left) {
		t.Errorf("after the delete, %v are unfinished", left)
	}
}
