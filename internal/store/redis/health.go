package redis

import (
	"context"
	"fmt"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"github.com/redraft/redraft/internal/store"
)

// Health implements [store.Store]. It reads INFO, since hosted servers often forbid CONFIG.
func (s *Store) Health(ctx context.Context) (store.Health, error) {
	info, err := s.info(ctx)
	if err != nil {
		return store.Health{}, err
	}
	health := store.Health{
		Summary: strings.Join(strings.Fields("Redis "+info["redis_version"]+" at "+s.address), " "),
		Room:    store.Unlimited,
	}
	if limit := number(info["maxmemory"]); limit > 0 {
		health.Room = limit - number(info["used_memory"])
	}
	if policy := info["maxmemory_policy"]; policy != "" && policy != "noeviction" {
		health.Warnings = append(health.Warnings, "Redis may evict jobs when its memory is full (maxmemory-policy is "+
			policy+"); set maxmemory-policy noeviction")
	}
	if info["aof_enabled"] == "0" {
		health.Warnings = append(health.Warnings, "Redis has no AOF, so a restart loses paid work; set appendonly yes")
	}
	return health, nil
}

// Full reports whether Redis refuses writes for lack of memory. Its figures cannot tell, since it may
// evict keys instead, so this tries a write that changes nothing: to a key that does not exist, and
// only if it exists.
func (s *Store) Full(ctx context.Context) bool {
	return goredis.HasErrorPrefix(s.client.SetXX(ctx, s.prefix+"absent", "", 0).Err(), "OOM")
}

// requireVersion refuses a server on which asynq breaks.
func (s *Store) requireVersion(ctx context.Context) error {
	info, err := s.info(ctx, "server")
	if err != nil {
		return err
	}
	var major, minor int
	version := info["redis_version"]
	if n, _ := fmt.Sscanf(version, "%d.%d", &major, &minor); n == 2 && (major < 6 || major == 6 && minor < 2) {
		return fmt.Errorf("the server at %s is Redis %s; upgrade it to 6.2 or later", s.address, version)
	}
	return nil
}

// info returns the INFO fields of the node that holds the namespace, or none if it will not tell.
func (s *Store) info(ctx context.Context, sections ...string) (map[string]string, error) {
	var node goredis.Cmdable = s.client
	if cluster, ok := s.client.(*goredis.ClusterClient); ok {
		master, err := cluster.MasterForKey(ctx, s.prefix)
		if err != nil {
			return nil, s.failed(err)
		}
		node = master
	}
	text, err := node.Info(ctx, sections...).Result()
	if err != nil && !goredis.HasErrorPrefix(err, "") {
		return nil, s.failed(err)
	}
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			fields[name] = value
		}
	}
	return fields, nil
}
