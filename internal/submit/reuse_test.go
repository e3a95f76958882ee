package submit

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/reuse"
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

var namesAsWritten = Reuse{Models: func(_ tasks.Stage, name string) string { return reuse.AsWritten(name) }}

func acceptDemand(ledger.Demand) error { return nil }

// reuseOfFinished stores a batch whose jobs are all completed, and returns a submission that reuses it.
func reuseOfFinished(t *testing.T, l *ledger.Ledger, jobs int) tasks.Submission {
	ctx := t.Context()
	var s tasks.Submission
	var numbers []int
	for i := range jobs {
		s.Tasks, numbers = append(s.Tasks, tasks.Spec{Task: fmt.Sprint(i), Review: new(false)}), append(numbers, i+1)
	}
	old, _, err := Store(ctx, l, s, acceptDemand, namesAsWritten)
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
	return s
}

func TestACrashDuringAReuseLeavesNoHalfBatch(t *testing.T) {
	const jobs, plenty = 700, 1 << 20
	ctx := t.Context()
	file, err := sqlite.Open(ctx, filepath.Join(t.TempDir(), "db"))
	testenv.Must(t, err)
	defer file.Close()
	dying := &dyingStore{Store: file, commitsLeft: plenty}
	l, err := ledger.Open(ctx, dying, true)
	testenv.Must(t, err)

	s := reuseOfFinished(t, l, jobs)
	for commits := 0; ; commits++ {
		dying.commitsLeft, dying.written = commits, store.Key{}
		if _, _, err = Store(ctx, l, s, acceptDemand, namesAsWritten); err == nil {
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
			testenv.Same(t, id, s.Reuse)
		}
		testenv.Must(t, l.EmptyTrash(ctx, time.Now().Add(time.Hour)))
		if key := dying.written; commits > 0 && l.Fetch(ctx, key.Space, loop.Texts{}, key.Name) == nil {
			t.Errorf("after %d commits, %v was not swept", commits, key)
		}
	}
}

// An interruptedStore lets something happen before one of its reads.
type interruptedStore struct {
	store.Store
	readsLeft int
	interrupt func()
}

func (s *interruptedStore) Get(ctx context.Context, query store.Query) (store.Snapshot, error) {
	if s.readsLeft--; s.readsLeft == 0 {
		s.interrupt()
	}
	return s.Store.Get(ctx, query)
}

func TestADeleteDuringAReuseLeavesEveryCopyOrNoBatch(t *testing.T) {
	const jobs = 3
	ctx := t.Context()
	file, err := sqlite.Open(ctx, filepath.Join(t.TempDir(), "db"))
	testenv.Must(t, err)
	defer file.Close()
	interrupted := &interruptedStore{Store: file}
	l, err := ledger.Open(ctx, interrupted, true)
	testenv.Must(t, err)
	for reads := 1; interrupted.readsLeft <= 0; reads++ {
		s := reuseOfFinished(t, l, jobs)
		interrupted.readsLeft, interrupted.interrupt = reads, func() { testenv.Must(t, l.Delete(ctx, s.Reuse)) }
		id, _, err := Store(ctx, l, s, acceptDemand, namesAsWritten)
		if err != nil {
			if !strings.Contains(err.Error(), "there is no batch "+s.Reuse) {
				t.Errorf("with a delete before read %d: %v", reads, err)
			}
			continue
		}
		for n := 1; n <= jobs; n++ {
			slot, err := file.Get(ctx, store.Query{Records: []store.Key{{Space: id, Name: fmt.Sprint("reuse/", n)}}})
			if err != nil || !slot.Records[0].Exists() {
				t.Errorf("with a delete before read %d, job %d would be paid for again: %v", reads, n, err)
			}
		}
	}
}
