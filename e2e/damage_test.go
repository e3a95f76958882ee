package e2e

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

// damageable returns a local rig, and a function that overwrites one of its records.
func damageable(t *testing.T) (*rig.Rig, func(space, name string)) {
	folder := t.TempDir()
	return parallel(t).With("REDRAFT_DATA_DIR=" + folder), func(space, name string) {
		db, err := sql.Open("sqlite", filepath.Join(folder, "redraft.db"))
		testenv.Must(t, err)
		defer db.Close()
		_, err = db.Exec("REPLACE INTO records VALUES (?, ?, 1, '{')", space, name)
		testenv.Must(t, err)
	}
}

func TestADamagedJobFailsAloneAndDamagedGatesStopNothing(t *testing.T) {
	r, damage := damageable(t)
	id := r.Enqueue("-f", r.Tasks(3), "--no-review", "--max-workers", "1")
	damage(id, "job/1")
	damage("shared", "gates")
	r.Run("resume", id)
	reply := "reply/2/1/" + r.Job(id + ".2").History[0].Digest[:10]
	damage(id, reply)
	same(t, "jobs", outcomes(r.Jobs(id)), "failed/0 failed/0 completed/1")
	r.Run("results", id).Exits(ok).Prints("job/1 of "+id, reply+" of "+id)
	r.Run("delete", id).Exits(ok)
}

func TestADamagedBatchIsListedAndCanBeDeleted(t *testing.T) {
	r, damage := damageable(t)
	bad, good := r.Enqueue("-f", r.Tasks(3)), r.Enqueue("Write #9")
	damage(bad, "batch")
	r.Run("list").Exits(ok).Prints("(damaged)", good)
	r.Run("cancel", bad).Says("redraft delete " + bad)
	r.Run("resume", good).Exits(ok)
	r.Run("delete", bad).Exits(ok)
	same(t, "batches", len(r.Batches()), 1)
}
