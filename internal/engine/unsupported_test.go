package engine_test

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/engine"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/queue"
	"github.com/redraft/redraft/internal/role"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/internal/store/redis"
	"github.com/redraft/redraft/internal/store/sqlite"
	"github.com/redraft/redraft/internal/submit"
	"github.com/redraft/redraft/internal/view"
	"github.com/redraft/redraft/tasks"
)

func TestAProcessLeavesABatchWithAnUnknownFeatureToAnother(t *testing.T) {
	t.Run("local", func(t *testing.T) {
		t.Parallel()
		s, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
		testenv.Must(t, err)
		testMixedFleet(t, s, true, func(l *ledger.Ledger) queue.Queue { return queue.NewLocal(l) })
	})
	t.Run("redis", func(t *testing.T) {
		t.Parallel()
		server, err := redis.ParseURL(testenv.Redis(t).URL)
		testenv.Must(t, err)
		s, err := redis.Open(t.Context(), server, "test")
		testenv.Must(t, err)
		testMixedFleet(t, s, false, func(*ledger.Ledger) queue.Queue { return queue.NewAsynq(server.Connect(), "test") })
	})
}

func testMixedFleet(t *testing.T, s store.Store, local bool, newQueue func(*ledger.Ledger) queue.Queue) {
	ctx := t.Context()
	t.Cleanup(func() { s.Close() })
	// The model refuses every request, so one call ends a job.
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) }))
	t.Cleanup(endpoint.Close)
	own := role.Role{Model: "small", Timeout: time.Minute, Concurrency: 1}
	models := &role.Models{Catalog: provider.New(provider.Config{Custom: provider.Endpoint{URL: endpoint.URL}}), Worker: own, Reviewer: own}
	newEngine := func(l *ledger.Ledger) *engine.Engine {
		q := newQueue(l)
		t.Cleanup(func() { q.Close() })
		return engine.New(engine.Config{Models: models, Log: slog.New(slog.DiscardHandler), Observe: func(loop.Call, string) {}}, l, q)
	}
	start := func(e *engine.Engine) {
		worker, err := e.Start(ctx, engine.StartOptions{Stages: []tasks.Stage{tasks.StageGenerate}})
		testenv.Must(t, err)
		t.Cleanup(worker.Stop)
	}
	status := func(l *ledger.Ledger, id string) tasks.Batch {
		batch, err := view.Reader{Ledger: l, PriceOf: models.Catalog.PriceOf}.Batch(ctx, id)
		testenv.Must(t, err)
		return batch
	}
	older, err := ledger.Open(ctx, s, local)
	testenv.Must(t, err)
	newer := older.WithFeatures("teleport")
	olderEngine, newerEngine := newEngine(older), newEngine(newer)

	plain, _, err := submit.Store(ctx, older, tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}}}, func(ledger.Demand) error { return nil }, submit.Reuse{})
	testenv.Must(t, err)
	featured := copyWithFeature(t, newer, plain, "teleport")
	testenv.Must(t, errors.Join(newerEngine.Advance(ctx, featured), newerEngine.Advance(ctx, plain)))
	start(olderEngine)
	testenv.Eventually(t, "the batch behind it ends", func() bool { return status(older, plain).State == tasks.BatchFinished })

	for _, l := range []*ledger.Ledger{older, newer} {
		if got := status(l, featured); got.Counts[tasks.Queued] != 1 || got.ReasonCode != tasks.ReasonUpgrade || !strings.Contains(string(got.Reason), "teleport") {
			t.Errorf("status: %v, %s: %s", got.Counts, got.ReasonCode, got.Reason)
		}
	}
	if err := olderEngine.Cancel(ctx, ledger.JobID{Batch: featured}); !errors.Is(err, ledger.ErrUnsupported) {
		t.Errorf("cancelling gave %v", err)
	}
	start(newerEngine)
	testenv.Eventually(t, "a process with the feature ends it", func() bool { return status(older, featured).State == tasks.BatchFinished })
}

// copyWithFeature publishes a copy of a batch of one task, which requires a feature.
func copyWithFeature(t *testing.T, l *ledger.Ledger, id, feature string) string {
	ctx, texts := t.Context(), loop.Texts{}
	original, err := l.Read(ctx, id, ledger.Want{})
	testenv.Must(t, err)
	plan, err := l.Plan(ctx, id)
	testenv.Must(t, err)
	staging, err := l.Stage(ctx, plan)
	testenv.Must(t, errors.Join(err, l.Fetch(ctx, id, texts, plan.InputKey(1))))
	for key, text := range texts {
		testenv.Must(t, staging.Put(ctx, key, []byte(text)))
	}
	original.Batch.Features = []string{feature}
	id, _, err = staging.Publish(ctx, original.Batch, false, func() error { return nil })
	testenv.Must(t, err)
	return id
}
