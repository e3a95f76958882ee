package sqlite_test

import (
	"database/sql"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/internal/store/sqlite"
	"github.com/redraft/redraft/internal/store/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store {
		s, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "a 100% new #folder", "redraft.db"))
		if err != nil {
			t.Fatal(err)
		}
		return s
	})
}

func TestManyMayCreateTheFileAtOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "redraft.db")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			s, err := sqlite.Open(t.Context(), path)
			if err != nil {
				t.Error(err)
				return
			}
			s.Close()
		})
	}
	group.Wait()
}

func TestANewerLayoutIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "redraft.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("PRAGMA user_version = 2"); err != nil {
		t.Fatal(err)
	}
	if _, err := sqlite.Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "upgrade Redraft") {
		t.Errorf("got %v, want advice to upgrade", err)
	}
}
