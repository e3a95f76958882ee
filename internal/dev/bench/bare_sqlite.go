package main

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"time"

	_ "modernc.org/sqlite" // The driver that Redraft uses.
)

// bareSQLite gives each job five synced commits: queued, drafting, drafted, reviewing and approved.
// A job holds its slot through both stages, so there are as many slots as Redraft has for the two.
func bareSQLite(ctx context.Context, r *rig, work stages, count int) (time.Duration, error) {
	db, err := openSQLite(filepath.Join(r.dir, "bare.db"), "_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
	if err != nil {
		return 0, err
	}
	defer db.Close()
	// SQLite has one writer. Queueing for a connection is faster than sleeping on its lock.
	db.SetMaxOpenConns(1)
	if _, err := db.Exec("CREATE TABLE jobs (n INTEGER PRIMARY KEY, state TEXT, task TEXT, draft TEXT, feedback TEXT)"); err != nil {
		return 0, err
	}
	insert, insertErr := db.Prepare("INSERT INTO jobs (n, state, task) VALUES (?, 'queued', ?)")
	update, updateErr := db.Prepare("UPDATE jobs SET state = ?2, draft = coalesce(?3, draft), feedback = ?4 WHERE n = ?1")
	if err := errors.Join(insertErr, updateErr); err != nil {
		return 0, err
	}

	began := time.Now()
	err = inPool(ctx, 2*defaultSlots, count, func(ctx context.Context, n int) error {
		if err := errors.Join(commit(insert, n, taskText(n)), commit(update, n, "drafting", nil, nil)); err != nil {
			return err
		}
		text, err := work.generate(ctx, n, nil)
		if err != nil {
			return err
		}
		if err := errors.Join(commit(update, n, "drafted", text, nil), commit(update, n, "reviewing", nil, nil)); err != nil {
			return err
		}
		verdict, err := work.review(ctx, n, text)
		if err != nil {
			return err
		}
		return commit(update, n, "approved", nil, verdict.Feedback)
	})
	return time.Since(began), err
}

func commit(statement *sql.Stmt, args ...any) error {
	_, err := statement.Exec(args...)
	return err
}

func openSQLite(path, parameters string) (*sql.DB, error) {
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: parameters}).String())
}
