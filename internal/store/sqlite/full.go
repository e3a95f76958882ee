package sqlite

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"io"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"

	"github.com/redraft/redraft/internal/store"
)

// reserveBytes is the size of a file that holds room for when the disk is full: SQLite needs some to
// open its log, to cancel and to delete.
const reserveBytes = 1 << 20

func (s *Store) reservePath() string { return s.path + "-reserve" }

// keepReserve makes the reserve if it is missing and the disk has room to spare. The store works
// without one. Its bytes are random, so that a disk which compresses holds the room too.
func (s *Store) keepReserve() {
	if freeBytes(filepath.Dir(s.path)) < 4*reserveBytes {
		return
	}
	file, err := os.OpenFile(s.reservePath(), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	_, err = io.CopyN(file, rand.Reader, reserveBytes)
	if errors.Join(err, file.Close()) != nil {
		s.spendReserve()
	}
}

// spendReserve reports whether there was a reserve to give back to the disk.
func (s *Store) spendReserve() bool { return os.Remove(s.reservePath()) == nil }

func isFull(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && (failure.Code() == sqlitelib.SQLITE_FULL || failure.Code() == sqlitelib.SQLITE_IOERR_SHMSIZE)
}

// writeOrMakeRoom is write, tried again on a full disk: with the log emptied and then, if the write
// is a step towards deleting, with the reserve spent.
func (s *Store) writeOrMakeRoom(ctx context.Context, makesRoom bool, apply func(*group) error) error {
	err := s.write(ctx, apply)
	if isFull(err) {
		s.emptyLog(ctx)
		err = s.write(ctx, apply)
	}
	if isFull(err) && makesRoom && s.spendReserve() {
		s.emptyLog(ctx)
		err = s.write(ctx, apply)
	}
	if isFull(err) && makesRoom && s.cramped {
		return s.failed(s.writeInPlace(apply, err))
	}
	return err
}

// emptyLog moves the write-ahead log into the file, and gives its room back to the disk, if it can.
func (s *Store) emptyLog(ctx context.Context) {
	_ = s.read(ctx, func(c *conn) error {
		_, err := c.exec("PRAGMA wal_checkpoint(TRUNCATE)")
		return err
	})
}

// Health implements [store.Store]. The room includes the pages that deletes have freed in the file.
func (s *Store) Health(ctx context.Context) (store.Health, error) {
	var freed int64
	err := s.read(ctx, func(c *conn) error {
		return c.each(func(row *sql.Rows) error { return row.Scan(&freed) },
			"SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size")
	})
	room := min(freeBytes(filepath.Dir(s.path)), store.Unlimited-freed) + freed
	return store.Health{Summary: "the local file " + s.path, Room: room}, err
}
