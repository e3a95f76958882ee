package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
)

// A conn is one connection with its prepared statements, used by one goroutine at a time.
//
// Its statements take no context. They are all short, and a context costs the driver a goroutine
// for each.
type conn struct {
	raw        *sql.Conn
	statements map[string]*sql.Stmt
}

func connect(ctx context.Context, db *sql.DB) (*conn, error) {
	raw, err := db.Conn(ctx)
	return &conn{raw: raw, statements: map[string]*sql.Stmt{}}, err
}

func (c *conn) close() {
	for _, statement := range c.statements {
		statement.Close()
	}
	c.raw.Close()
}

func (c *conn) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := c.statements[query]; ok {
		return statement, nil
	}
	statement, err := c.raw.PrepareContext(context.Background(), query)
	if err == nil {
		c.statements[query] = statement
	}
	return statement, err
}

// exec runs a statement and returns the number of rows that it changed.
func (c *conn) exec(query string, args ...any) (int64, error) {
	statement, err := c.prepare(query)
	if err != nil {
		return 0, err
	}
	result, err := statement.Exec(args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// each runs a query and calls scan for every row.
func (c *conn) each(scan func(*sql.Rows) error, query string, args ...any) error {
	statement, err := c.prepare(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// transact runs body between begin and COMMIT, and rolls back if any of them fails.
func (c *conn) transact(begin string, body func() error) error {
	if _, err := c.exec(begin); err != nil {
		return err
	}
	err := body()
	if err == nil {
		_, err = c.exec("COMMIT")
	}
	if err != nil {
		_, _ = c.exec("ROLLBACK") // After some errors SQLite has rolled back by itself.
	}
	return err
}

// counters reads those of one space. They share a row, so that a group of commits writes it once.
func (c *conn) counters(space string) (map[string]int64, error) {
	counters := map[string]int64{}
	err := c.each(func(row *sql.Rows) error {
		var encoded []byte
		return errors.Join(row.Scan(&encoded), json.Unmarshal(encoded, &counters))
	}, "SELECT json FROM counters WHERE space = ?", space)
	return counters, err
}
