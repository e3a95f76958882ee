package redraft_test

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/internal/store/sqlite"
	"github.com/redraft/redraft/tasks"
)

func TestAWaitEndsWhenItsWorkerStopsItself(t *testing.T) {
	t.Parallel()
	config, done := scriptedConfig()
	defer done()
	file, err := sqlite.Open(t.Context(), filepath.Join(config.DataDir, "redraft.db"))
	testenv.Must(t, err)
	defer file.Close()

	// A newer Redraft takes over the store during a call that never ends.
	var once sync.Once
	models, err := scripted.Start(func(ctx context.Context, _ scripted.Call) scripted.Reply {
		once.Do(func() {
			tx := store.NewTx()
			tx.Put(store.Key{Space: "shared", Name: "format"}, []byte("999"))
			if err := file.Commit(ctx, tx); err != nil {
				t.Error(err)
			}
		})
		<-ctx.Done()
		return scripted.Reply{}
	})
	testenv.Must(t, err)
	defer models.Close()
	config.BaseURL, config.Grace = models.URL, time.Millisecond
	client, err := redraft.Open(t.Context(), config)
	testenv.Must(t, err)
	defer client.Close()

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if _, err := client.Run(ctx, tasks.Spec{Task: "x"}); !errors.Is(err, ledger.ErrNewer) {
		t.Errorf("got %v, want the reason why the worker stopped", err)
	}
}
