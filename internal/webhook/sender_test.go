package webhook

import (
	"context"
	"log/slog"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/internal/store/redis"
	"github.com/redraft/redraft/internal/store/sqlite"
	"github.com/redraft/redraft/tasks"
)

var quiet = slog.New(slog.DiscardHandler)

// An outbox is a ledger on a store whose clock a test can put forward.
type outbox struct {
	*ledger.Ledger
	t     *testing.T
	clock *shifted
}

type shifted struct {
	store.Store
	by atomic.Int64
}

func (s *shifted) Get(ctx context.Context, query store.Query) (store.Snapshot, error) {
	snapshot, err := s.Store.Get(ctx, query)
	snapshot.Now = snapshot.Now.Add(time.Duration(s.by.Load()))
	return snapshot, err
}

func onBothBackEnds(t *testing.T, test func(*testing.T, outbox)) {
	for name, open := range map[string]func(*testing.T) (store.Store, error){
		"local": func(t *testing.T) (store.Store, error) {
			return sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
		},
		"redis": func(t *testing.T) (store.Store, error) {
			server, err := redis.ParseURL(testenv.Redis(t).URL)
			testenv.Must(t, err)
			return redis.Open(t.Context(), server, "test")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, err := open(t)
			testenv.Must(t, err)
			t.Cleanup(func() { s.Close() })
			clock := &shifted{Store: s}
			l, err := ledger.Open(t.Context(), clock, name == "local")
			testenv.Must(t, err)
			test(t, outbox{l, t, clock})
		})
	}
}

func (o outbox) pass(d time.Duration) { o.clock.by.Add(int64(d)) }

func (o outbox) add(events int) {
	staging, err := o.Stage(o.t.Context(), &ledger.Plan{})
	testenv.Must(o.t, err)
	id, _, err := staging.Publish(o.t.Context(), ledger.Batch{Units: 1, Width: 1}, false, func() error { return nil })
	testenv.Must(o.t, err)
	_, err = o.Update(o.t.Context(), id, ledger.Want{}, func(t *ledger.Txn) error {
		for range events {
			t.ReportFinish(tasks.Batch{ID: id})
		}
		return nil
	})
	testenv.Must(o.t, err)
}

func (o outbox) backlog() ledger.Backlog {
	backlog, err := o.Backlog(o.t.Context())
	testenv.Must(o.t, err)
	return backlog
}

func TestLiveSendersSendEachEventOnce(t *testing.T) {
	onBothBackEnds(t, func(t *testing.T, o outbox) {
		const events = 200
		o.add(events)
		var seen sync.Map
		var tries atomic.Int64
		receiver := receiverFor(t, func(_ http.ResponseWriter, r *http.Request) {
			tries.Add(1)
			if id, again := seen.LoadOrStore(r.Header.Get("webhook-id"), r.Header.Get("webhook-id")); again {
				t.Errorf("%s came twice", id)
			}
		})
		senders := []*Sender{Start(t.Context(), o.Ledger, receiver, quiet), Start(t.Context(), o.Ledger, receiver, quiet)}
		testenv.Eventually(t, "the outbox is empty", func() bool { return o.backlog().Waiting == 0 })
		for _, s := range senders {
			s.Stop()
		}
		testenv.Same(t, tries.Load(), events)
		testenv.Same(t, o.backlog(), ledger.Backlog{})
	})
}

func TestAnEventIsTakenFromADeadSenderWhenItsLeaseEnds(t *testing.T) {
	onBothBackEnds(t, func(t *testing.T, o outbox) {
		o.add(1)
		ids, err := o.DueEvents(t.Context(), 1, false)
		testenv.Must(t, err)
		_, err = o.LeaseEvent(t.Context(), ids[0], time.Hour)
		testenv.Must(t, err)
		receiver := receiverFor(t, func(http.ResponseWriter, *http.Request) {})
		Start(t.Context(), o.Ledger, receiver, quiet).Stop()
		testenv.Same(t, o.backlog().Waiting, 1)
		o.pass(time.Hour)
		Start(t.Context(), o.Ledger, receiver, quiet).Stop()
		testenv.Same(t, o.backlog().Waiting, 0)
	})
}

func TestAnEventIsTriedForAboutADay(t *testing.T) {
	onBothBackEnds(t, func(t *testing.T, o outbox) {
		o.add(1)
		s := &Sender{ledger: o.Ledger, log: quiet, posting: t.Context()}
		var tries atomic.Int64
		s.receiver = receiverFor(t, func(w http.ResponseWriter, _ *http.Request) {
			tries.Add(1)
			w.WriteHeader(http.StatusBadGateway)
		})
		ids, err := o.DueEvents(t.Context(), 1, false)
		testenv.Must(t, err)
		const step = 10 * time.Minute
		var passed time.Duration
		for s.try(ids[0]); o.backlog().Failing == 1 && passed < 48*time.Hour; passed += step {
			o.pass(step)
			s.try(ids[0])
		}
		if passed < 24*time.Hour || passed > 27*time.Hour || tries.Load() != maxTries {
			t.Errorf("%d tries in %v", tries.Load(), passed)
		}
		testenv.Same(t, o.backlog(), ledger.Backlog{LastFailure: s.receiver.String() + " answered 502", Dropped: 1, DroppedLately: true})
	})
}

func TestTheOutboxEmptiesAndClosesWhereNobodySends(t *testing.T) {
	onBothBackEnds(t, func(t *testing.T, o outbox) {
		want := func(open bool, waiting int64) {
			t.Helper()
			now, err := o.Now(t.Context())
			testenv.Must(t, err)
			testenv.Must(t, o.EmptyTrash(t.Context(), now))
			wanted, err := o.WantsEvents(t.Context())
			testenv.Must(t, err)
			testenv.Same(t, []any{wanted, o.backlog().Waiting}, []any{open, waiting})
		}
		want(false, 0)
		Start(t.Context(), o.Ledger, receiverFor(t, http.NotFound), quiet).Stop()
		o.add(2)
		o.pass(71 * time.Hour)
		want(true, 2)
		testenv.Same(t, o.backlog().Overdue.Truncate(time.Hour), 71*time.Hour)
		o.pass(2 * time.Hour)
		want(false, 0)
	})
}
