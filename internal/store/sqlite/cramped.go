package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// mostInPlace bounds the file that [Store.writeInPlace] takes on, since its journal is in memory.
const mostInPlace = 256 << 20

// visit runs body on a connection that lasts only that long. It serves a store that was opened on a
// full disk with no reserve. While there is no room for the index that processes share, it locks the
// file, which lets SQLite keep that index in memory.
func (s *Store) visit(body func(*conn) error) (err error) {
	s.visiting.Lock()
	defer s.visiting.Unlock()
	for _, locking := range []string{"NORMAL", "EXCLUSIVE"} {
		if err = s.visitWith(locking, body); !isFull(err) {
			break
		}
	}
	return err
}

func (s *Store) visitWith(locking string, body func(*conn) error) error {
	db, err := sql.Open("sqlite", s.source+"&_pragma=locking_mode("+locking+")")
	if err != nil {
		return err
	}
	defer db.Close()
	c, err := connect(context.Background(), db)
	if err != nil {
		return err
	}
	defer c.close()
	return body(c)
}

func (s *Store) writeAlone(c *conn, apply func(*group) error) error {
	w := &write{apply: apply, done: make(chan struct{})}
	s.writeGroup(c, w)
	return w.err
}

// writeInPlace is the last resort for a disk with no room for the log: it changes the file directly,
// and shrinks it. A crash meanwhile could ruin the file, so a copy stands in the temporary folder
// until that is over. Where no copy can be made, it changes nothing and returns full.
func (s *Store) writeInPlace(apply func(*group) error, full error) error {
	s.visiting.Lock()
	defer s.visiting.Unlock()
	if file, err := os.Stat(s.path); err != nil || file.Size() > mostInPlace {
		return errors.Unwrap(full)
	}
	folder, err := os.MkdirTemp("", "redraft-rescue-")
	if err != nil {
		return errors.Unwrap(full)
	}
	return s.visitWith("EXCLUSIVE", func(c *conn) error {
		run := func(query string, args ...any) error {
			_, err := c.raw.ExecContext(context.Background(), query, args...)
			return err
		}
		if run("VACUUM INTO ?", filepath.Join(folder, filepath.Base(s.path))) != nil {
			return errors.Join(errors.Unwrap(full), os.RemoveAll(folder))
		}
		// Packing the file first frees the pages that the write may need.
		err := run("PRAGMA journal_mode = MEMORY; VACUUM")
		if err == nil {
			err = s.writeAlone(c, apply)
		}
		if err == nil {
			err = run("VACUUM")
		}
		if restore := run("PRAGMA journal_mode = WAL"); restore != nil {
			return fmt.Errorf("%w; a copy from before this change is in %s", restore, folder)
		}
		return errors.Join(err, os.RemoveAll(folder))
	})
}
