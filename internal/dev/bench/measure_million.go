package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/redraft/redraft/tasks"
)

// million takes the largest batch that Redraft accepts through its commands, with no worker.
func million(ctx context.Context, b *bench, on backend) ([]row, error) {
	const count = 1_000_000
	r, err := b.newRig(ctx, on, script{})
	if err != nil {
		return nil, err
	}
	defer r.close()
	file, err := r.taskFile(count)
	if err != nil {
		return nil, err
	}
	enqueued, err := r.millionRow(ctx, "enqueue", "-f", file)
	if err != nil {
		return nil, err
	}
	batch, err := r.newestBatch(ctx)
	if err != nil {
		return nil, err
	}
	if batch.Total != count || batch.State != tasks.BatchRunning {
		return nil, fmt.Errorf("enqueue left a %s batch of %d jobs", batch.State, batch.Total)
	}
	rows := []row{enqueued}
	for _, command := range []string{"status", "cancel", "delete"} {
		next, err := r.millionRow(ctx, command, batch.ID)
		if err != nil {
			return nil, err
		}
		rows = append(rows, next)
	}
	return rows, nil
}

// millionRow runs a command. On Redis it also reports the longest that the command held up every
// other client.
func (r *rig) millionRow(ctx context.Context, args ...string) (row, error) {
	took, err := r.command(ctx, args...)
	result := newRow("1,000,000 tasks: `"+args[0]+"`", "%.2f s, %.0f MB", took.time.Seconds(), took.peakMB)
	if err != nil || r.on != onRedis {
		return result, err
	}
	slow, err := r.redis.client.SlowLogGet(ctx, -1).Result()
	if err != nil {
		return result, err
	}
	// Reading and emptying the log is the benchmark's own work.
	slow = slices.DeleteFunc(slow, func(entry goredis.SlowLog) bool { return entry.Args[0] == "slowlog" })
	var slowest goredis.SlowLog
	if len(slow) == 0 {
		result.figure += "; no Redis command took 1 ms"
	} else {
		slowest = slices.MaxFunc(slow, func(a, b goredis.SlowLog) int { return cmp.Compare(a.Duration, b.Duration) })
		result.figure += fmt.Sprintf("; the slowest Redis command, `%s`, took %.1f ms", slowest.Args[0], milliseconds(slowest.Duration))
	}
	return result.against("no Redis command over 100 ms", slowest.Duration <= 100*time.Millisecond),
		r.redis.client.SlowLogReset(ctx).Err()
}
