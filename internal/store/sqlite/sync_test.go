package sqlite

import (
	"path/filepath"
	"testing"
)

func TestCommitsAskTheDriveToFlush(t *testing.T) {
	t.Parallel()
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "redraft.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var on bool
	if err := s.db.QueryRowContext(t.Context(), "PRAGMA fullfsync").Scan(&on); err != nil || !on {
		t.Errorf("fullfsync is %v: %v", on, err)
	}
}
