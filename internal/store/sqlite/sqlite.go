// Package sqlite keeps Redraft's records in one SQLite file, which any number of processes on one
// host may share.
//
// Every commit is synced to disk before it returns. Commits that arrive together share one sync.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"

	"github.com/redraft/redraft/internal/store"
)

// layout is the version of the tables, kept in the file's user_version.
const layout = 1

// Pages of 8 KiB hold several typical drafts, where pages of 4 KiB would hold one.
const schema = `
PRAGMA page_size = 8192;
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS records (
	space TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL, value BLOB,
	UNIQUE (space, name)
);
CREATE TABLE IF NOT EXISTS counters (space TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS marks (
	space TEXT NOT NULL, name TEXT NOT NULL, member TEXT NOT NULL, score INTEGER NOT NULL,
	PRIMARY KEY (space, name, member)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS marks_by_score ON marks (space, name, score);
PRAGMA user_version = 1;
COMMIT;`

const readerCount = 2

// Store implements [store.Store].
type Store struct {
	path    string
	db      *sql.DB
	source  string
	readers chan *conn
	// cramped is set if the disk was too full to keep connections open.
	cramped  bool
	visiting sync.Mutex

	writes  chan *write
	closing chan struct{}
	closed  chan struct{}
}

// Open opens the file, and makes it and its folder if they are new. Only the owner may read them.
func Open(ctx context.Context, path string) (*Store, error) {
	s := &Store{
		path:    path,
		readers: make(chan *conn, readerCount),
		writes:  make(chan *write),
		closing: make(chan struct{}),
		closed:  make(chan struct{}),
	}
	if err := s.open(ctx); err != nil {
		if s.db != nil {
			s.db.Close()
		}
		return nil, fmt.Errorf("cannot open %s: %w; REDRAFT_DATA_DIR chooses another folder", path, err)
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) error {
	path, err := filepath.Abs(s.path)
	if err != nil {
		return err
	}
	if err := createPrivately(path); err != nil {
		return err
	}
	source := url.URL{
		Scheme: "file",
		Path:   "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		// Without fullfsync, macOS leaves a synced commit in the drive's cache. Other systems ignore it.
		RawQuery: "_pragma=busy_timeout(20000)&_pragma=fullfsync(1)",
	}
	s.source = source.String()
	if s.db, err = sql.Open("sqlite", s.source+"&_pragma=synchronous(FULL)"); err != nil {
		return err
	}
	if err = s.migrate(ctx); isFull(err) && s.spendReserve() {
		err = s.migrate(ctx)
	}
	if isFull(err) {
		return s.openCramped()
	} else if err != nil {
		return err
	}
	s.keepReserve()
	for range readerCount {
		reader, err := connect(ctx, s.db)
		if err != nil {
			return err
		}
		s.readers <- reader
	}
	writer, err := connect(ctx, s.db)
	if err != nil {
		return err
	}
	go s.writeLoop(writer)
	return nil
}

func (s *Store) openCramped() error {
	s.cramped = true
	var found int
	err := errors.Join(s.db.Close(), s.visit(func(c *conn) error {
		return c.each(func(row *sql.Rows) error { return row.Scan(&found) }, "PRAGMA user_version")
	}))
	if err != nil || found != layout {
		return errors.Join(errors.New("the disk is full"), err)
	}
	return nil
}

// createPrivately never opens a file that exists: closing it would drop the locks that SQLite holds
// on it elsewhere in this process.
func createPrivately(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// migrate makes the tables of a new file. SQLite does not wait for its turn to switch to WAL, so
// processes that start together try again.
func (s *Store) migrate(ctx context.Context) error {
	for try := 0; ; try++ {
		var found int
		err := s.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&found)
		if err == nil && found > layout {
			return fmt.Errorf("a newer Redraft wrote it (layout %d, and this one reads %d), so upgrade Redraft", found, layout)
		}
		if err == nil && found < layout {
			_, err = s.db.ExecContext(ctx, schema)
		}
		if failure, ok := errors.AsType[*sqlite.Error](err); !ok || failure.Code()&0xff != sqlitelib.SQLITE_BUSY || try == 200 {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// Close implements [store.Store]. It waits for reads and writes under way.
func (s *Store) Close() error {
	close(s.closing)
	if s.cramped {
		return nil
	}
	<-s.closed
	for range readerCount {
		(<-s.readers).close()
	}
	return s.db.Close()
}

var errClosed = errors.New("the store is closed")

func (s *Store) failed(err error) error {
	if err == nil || errors.Is(err, store.ErrConflict) {
		return err
	}
	if isFull(err) {
		return fmt.Errorf("%s: %w; free a few MiB on that disk, or delete old batches", s.path, err)
	}
	return fmt.Errorf("%s: %w", s.path, err)
}
