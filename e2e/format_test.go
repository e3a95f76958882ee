package e2e

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite" // The driver of the local file.

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

// openLocal opens the rig's local file, with a single connection.
func openLocal(t *testing.T, r *rig.Rig) *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(r.DataDir, "redraft.db")+"?_pragma=busy_timeout(60000)")
	testenv.Must(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	return db
}

func TestANewerFormatIsRefused(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		id := r.Enqueue("Write #1")
		older := r.Serve("reviewer")
		if r.Redis != nil {
			const version = "12345678"
			testenv.Must(t, connect(t, r.Redis).HSet(t.Context(), "{redraft}:shared:records", "format", version+"999").Err())
		} else {
			_, err := openLocal(t, r).Exec("UPDATE records SET value = '999' WHERE space = 'shared' AND name = 'format'")
			testenv.Must(t, err)
		}
		for _, command := range []string{"enqueue x", "run x", "worker", "reviewer", "status " + id, "cancel " + id} {
			r.Run(strings.Fields(command)...).Exits(cannotWork).Says("999", "upgrade")
		}
		older.Wait().Exits(cannotWork).Says("999", "upgrade")
		same(t, "calls", len(r.Calls()), 0)
	})
}

func TestNewerTablesAreRefused(t *testing.T) {
	r := parallel(t)
	_, err := openLocal(t, r).Exec("PRAGMA user_version = 999")
	testenv.Must(t, err)
	r.Run("list").Exits(cannotWork).Says("999", "upgrade")
}
