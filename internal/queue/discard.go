package queue

import (
	"context"
	_ "embed" // For the script.
	"slices"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"github.com/redraft/redraft/internal/ledger"
)

var (
	//go:embed discard.lua
	discardSource string
	discardScript = goredis.NewScript(discardSource)
)

// Discard implements [Queue]. It works on asynq's keys, because the inspector refuses to delete a
// delivery that a dead process had taken, and can miss deliveries when it pages through a queue that moves.
func (q *Asynq) Discard(ctx context.Context, batch string, lanes []ledger.Lane) error {
	names, err := q.redis.SMembers(ctx, registeredQueues).Result()
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, q.name("")) })
	for _, lane := range lanes {
		names = append(names, q.name(lane))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		route := []string{keyPrefix(name) + "pending"} // It leads to the queue's node in a cluster.
		if err := discardScript.Run(ctx, q.redis, route, keyPrefix(name), batch).Err(); err != nil {
			return err
		}
	}
	return nil
}
