package sqlite

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"github.com/redraft/redraft/internal/store"
)

const (
	maxGroup  = 256  // Commits that share one transaction.
	dropChunk = 2000 // Rows that one transaction of a Drop removes from each table.
)

// A write waits for the writer. Its apply may return [store.ErrConflict] only before changing
// anything; any other error fails the whole group.
type write struct {
	apply func(*group) error
	err   error
	done  chan struct{}
}

// A group is the transaction that the waiting writes share.
type group struct {
	*conn
	changed map[string]map[string]int64 // Counters by space, written when the group ends.
}

// Commit implements [store.Store].
func (s *Store) Commit(ctx context.Context, tx *store.Tx) error {
	return s.writeOrMakeRoom(ctx, tx.MakesRoom, func(g *group) error {
		if replay, err := g.guard(tx); replay || err != nil {
			return err
		}
		return g.apply(tx)
	})
}

// Drop implements [store.Store].
func (s *Store) Drop(ctx context.Context, space string, _ []string) error {
	for removed, chunk := int64(1), dropChunk; removed > 0; {
		began := time.Now()
		err := s.writeOrMakeRoom(ctx, true, func(g *group) error {
			records, recordsErr := g.exec(
				"DELETE FROM records WHERE rowid IN (SELECT rowid FROM records WHERE space = ? LIMIT ?)", space, chunk)
			if recordsErr != nil { // SQLite may have rolled the transaction back.
				return recordsErr
			}
			marks, marksErr := g.exec("DELETE FROM marks WHERE space = ?1 AND (name, member) IN "+
				"(SELECT name, member FROM marks WHERE space = ?1 LIMIT ?2)", space, chunk)
			g.changed[space] = map[string]int64{}
			removed = records + marks
			return marksErr
		})
		if isFull(err) && chunk > 1 { // Fewer rows need less room in the log.
			removed, chunk = 1, chunk/2
		} else if err != nil {
			return err
		}
		time.Sleep(time.Since(began) / 2) // SQLite's lock has no queue, so other processes need gaps.
	}
	s.emptyLog(ctx)
	return nil
}

// write hands apply to the writer. Once that has taken it, the outcome is always awaited.
func (s *Store) write(ctx context.Context, apply func(*group) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.cramped {
		return s.failed(s.visit(func(c *conn) error { return s.writeAlone(c, apply) }))
	}
	w := &write{apply: apply, done: make(chan struct{})}
	select {
	case s.writes <- w:
		<-w.done
		return s.failed(w.err)
	case <-s.closing:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Store) writeLoop(c *conn) {
	defer close(s.closed)
	defer c.close()
	for {
		select {
		case first := <-s.writes:
			s.writeGroup(c, first)
		case <-s.closing:
			return
		}
	}
}

// writeGroup commits first together with every write that arrives meanwhile.
func (s *Store) writeGroup(c *conn, first *write) {
	writes := []*write{first}
	g := &group{conn: c, changed: map[string]map[string]int64{}}
	err := c.transact("BEGIN IMMEDIATE", func() error {
		for i := 0; i < len(writes); i++ {
			w := writes[i]
			if w.err = w.apply(g); w.err != nil && !errors.Is(w.err, store.ErrConflict) {
				return w.err
			}
			if len(writes) < maxGroup {
				select {
				case next := <-s.writes:
					writes = append(writes, next)
				default:
				}
			}
		}
		return g.saveCounters()
	})
	for _, w := range writes {
		w.err = cmp.Or(err, w.err)
		close(w.done)
	}
}

// guard tests the guards of tx, and reports whether tx was stored before.
func (g *group) guard(tx *store.Tx) (replay bool, err error) {
	for _, guard := range tx.Versions {
		record, err := g.record(guard.Key)
		if err != nil || record.Version == tx.Stamp {
			return true, err
		}
		if record.Version != guard.Version {
			return false, store.ErrConflict
		}
	}
	for _, guard := range tx.Ceilings {
		counters, err := g.countersOf(guard.Key.Space)
		if err != nil {
			return false, err
		}
		if counters[guard.Key.Name] > guard.N {
			return false, store.ErrConflict
		}
	}
	return false, nil
}

func (g *group) apply(tx *store.Tx) error {
	var err error
	exec := func(query string, args ...any) {
		if err == nil {
			_, err = g.exec(query, args...)
		}
	}
	for _, put := range tx.Puts {
		exec("INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET version = excluded.version, value = excluded.value",
			put.Key.Space, put.Key.Name, int64(tx.Stamp), put.Value)
	}
	for _, key := range tx.Deletes {
		exec("DELETE FROM records WHERE space = ? AND name = ?", key.Space, key.Name)
	}
	for _, mark := range tx.Unmarks {
		exec("DELETE FROM marks WHERE space = ? AND name = ? AND member = ?", mark.Index.Space, mark.Index.Name, mark.Member)
	}
	for _, mark := range tx.Marks {
		exec("INSERT INTO marks VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET score = excluded.score",
			mark.Index.Space, mark.Index.Name, mark.Member, mark.Score)
	}
	for _, add := range tx.Adds {
		counters, err := g.countersOf(add.Key.Space)
		if err != nil {
			return err
		}
		counters[add.Key.Name] += add.N
	}
	return err
}

func (g *group) countersOf(space string) (counters map[string]int64, err error) {
	if g.changed[space] == nil {
		g.changed[space], err = g.counters(space)
	}
	return g.changed[space], err
}

func (g *group) saveCounters() error {
	for space, counters := range g.changed {
		maps.DeleteFunc(counters, func(_ string, n int64) bool { return n == 0 })
		encoded, err := json.Marshal(counters)
		if err != nil {
			return err
		}
		if len(counters) == 0 {
			_, err = g.exec("DELETE FROM counters WHERE space = ?", space)
		} else {
			_, err = g.exec("REPLACE INTO counters VALUES (?, ?)", space, string(encoded))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
