package main

import (
	"context"
	"path/filepath"
	"strconv"
)

// size is the growth of the store over a second batch. The first pays for what is there only once,
// such as tables, scripts and connections.
func size(ctx context.Context, b *bench, on backend) ([]row, error) {
	const count = 2000
	r, err := b.newRig(ctx, on, script{})
	if err != nil {
		return nil, err
	}
	defer r.close()
	if _, err := r.serve(ctx, defaultSlots, "worker", "reviewer"); err != nil {
		return nil, err
	}
	var sizes [2]int
	for i, jobs := range []int{count / 10, count} {
		if _, err := r.complete(ctx, batchOf(jobs, reviewed)); err != nil {
			return nil, err
		}
		if sizes[i], err = r.storeBytes(ctx); err != nil {
			return nil, err
		}
	}
	growth := float64(sizes[1] - sizes[0])
	perJob := growth / count / 1024
	return []row{
		newRow("Store size of an approved job with one 2 KB draft", "%.2f KB (%.0f KB for %d jobs; tasks of %d bytes)",
			perJob, growth/1024, count, len(taskText(count))).against("5 KB or less", perJob <= 5),
	}, nil
}

// storeBytes is the memory of Redis, or the size of the SQLite file with its log folded in.
func (r *rig) storeBytes(ctx context.Context) (bytes int, err error) {
	if r.on == onRedis {
		info := r.redis.client.InfoMap(ctx, "memory")
		if info.Err() != nil {
			return 0, info.Err()
		}
		return strconv.Atoi(info.Item("Memory", "used_memory"))
	}
	db, err := openSQLite(filepath.Join(r.dataDir(), "redraft.db"), "mode=ro&_pragma=busy_timeout(20000)")
	if err != nil {
		return 0, err
	}
	defer db.Close()
	err = db.QueryRowContext(ctx, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").Scan(&bytes)
	return bytes, err
}
