package sqlite

import (
	"context"
	"database/sql"
	"time"

	"github.com/redraft/redraft/internal/store"
)

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, query store.Query) (store.Snapshot, error) {
	snapshot := store.Snapshot{Records: make([]store.Record, len(query.Records))}
	err := s.read(ctx, func(c *conn) error {
		return c.transact("BEGIN", func() (err error) {
			for i, key := range query.Records {
				if snapshot.Records[i], err = c.record(key); err != nil {
					return err
				}
			}
			if query.Counters != "" {
				snapshot.Counters, err = c.counters(query.Counters)
			}
			return err
		})
	})
	snapshot.Now = time.Now().Truncate(time.Microsecond)
	return snapshot, err
}

func (c *conn) record(key store.Key) (store.Record, error) {
	var value []byte
	var version int64
	err := c.each(func(row *sql.Rows) error { return row.Scan(&version, &value) },
		"SELECT version, value FROM records WHERE space = ? AND name = ?", key.Space, key.Name)
	return store.Record{Value: value, Version: store.Version(version)}, err
}

// Range implements [store.Store].
func (s *Store) Range(ctx context.Context, index store.Key, span store.Span) ([]store.Entry, error) {
	// A bare parameter as the limit would have SQLite compile the statement anew for each value.
	const selection = "SELECT member, score FROM marks WHERE space = ? AND name = ? AND score BETWEEN +? AND +? "
	query := selection + "ORDER BY score, member LIMIT +?"
	if span.Reverse {
		query = selection + "ORDER BY score DESC, member DESC LIMIT +?"
	}
	var entries []store.Entry
	err := s.read(ctx, func(c *conn) error {
		return c.each(func(row *sql.Rows) error {
			var entry store.Entry
			err := row.Scan(&entry.Member, &entry.Score)
			entries = append(entries, entry)
			return err
		}, query, index.Space, index.Name, span.Min, span.Max, span.Limit)
	})
	return entries, err
}

// read lends body a connection.
func (s *Store) read(ctx context.Context, body func(*conn) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.cramped {
		return s.failed(s.visit(body))
	}
	select {
	case reader := <-s.readers:
		defer func() { s.readers <- reader }()
		return s.failed(body(reader))
	case <-s.closing:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}
