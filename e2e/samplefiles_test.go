package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

// A sample is the SQLite file itself, or Redis commands with every word in Go's quotes. Unlike an RDB
// file, those load into any version of Redis.
//
// It differs from the store that it was taken from in two ways. The lists of live processes, which
// name a host and lapse in seconds, are left out. And its times are set back, so that its leases have
// lapsed whatever the clock of the machine that opens it.
const (
	localSample = "redraft.db"
	redisSample = "redis.txt"
	setBack     = 3653 * 24 * time.Hour
	// firstTimeScore is below any time in microseconds, and above any other score.
	firstTimeScore = 1e15
)

func loadSample(t *testing.T, r *rig.Rig, folder string) {
	if r.Redis == nil {
		copyFile(t, filepath.Join(folder, localSample), filepath.Join(r.DataDir, localSample))
		return
	}
	commands, err := os.ReadFile(filepath.Join(folder, redisSample))
	testenv.Must(t, err)
	client := connect(t, r.Redis)
	for line := range strings.Lines(string(commands)) {
		var command []any
		for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
			quoted, err := strconv.QuotedPrefix(line)
			testenv.Must(t, err)
			word, _ := strconv.Unquote(quoted)
			command, line = append(command, word), line[len(quoted):]
		}
		testenv.Must(t, client.Do(t.Context(), command...).Err())
	}
}

func saveSample(t *testing.T, r *rig.Rig, folder string) {
	if r.Redis == nil {
		saveLocal(t, r, filepath.Join(folder, localSample))
		return
	}
	client := connect(t, r.Redis)
	var commands strings.Builder
	for _, key := range slices.Sorted(slices.Values(client.Keys(t.Context(), "*").Val())) {
		lapses := client.TTL(t.Context(), key).Val() > 0
		if lapses || key == "asynq:servers" || key == "asynq:workers" || strings.HasSuffix(key, ":index:processes") {
			continue
		}
		for _, command := range commandsFor(t, client, key) {
			fmt.Fprintln(&commands, strings.Join(each(command, strconv.Quote), " "))
		}
	}
	testenv.Must(t, os.WriteFile(filepath.Join(folder, redisSample), []byte(commands.String()), 0o644))
}

func commandsFor(t *testing.T, client *redis.Client, key string) (commands [][]string) {
	switch ctx := t.Context(); client.Type(ctx, key).Val() {
	case "string":
		return [][]string{{"SET", key, client.Get(ctx, key).Val()}}
	case "list":
		return [][]string{append([]string{"RPUSH", key}, client.LRange(ctx, key, 0, -1).Val()...)}
	case "set":
		return [][]string{append([]string{"SADD", key}, client.SMembers(ctx, key).Val()...)}
	case "hash":
		fields := client.HGetAll(ctx, key).Val()
		for _, field := range slices.Sorted(maps.Keys(fields)) {
			commands = append(commands, []string{"HSET", key, field, backdate(fields[field])})
		}
	case "zset":
		for _, entry := range client.ZRangeWithScores(ctx, key, 0, -1).Val() {
			score := int64(entry.Score)
			if strings.HasPrefix(key, "asynq:") {
				score -= int64(setBack.Seconds())
			} else if score > firstTimeScore {
				score -= setBack.Microseconds()
			}
			commands = append(commands, []string{"ZADD", key, fmt.Sprint(score), fmt.Sprint(entry.Member)})
		}
	default:
		t.Fatalf("%s has a type that a sample cannot hold", key)
	}
	return commands
}

func saveLocal(t *testing.T, r *rig.Rig, path string) {
	db := openLocal(t, r)
	exec := func(query string, args ...any) {
		_, err := db.Exec(query, args...)
		testenv.Must(t, err)
	}
	rows, err := db.Query("SELECT rowid, value FROM records WHERE length(value) > 0")
	testenv.Must(t, err)
	values := map[int64]string{}
	for rows.Next() {
		var row int64
		var value string
		testenv.Must(t, rows.Scan(&row, &value))
		values[row] = value
	}
	testenv.Must(t, rows.Err())
	for row, value := range values {
		exec("UPDATE records SET value = ? WHERE rowid = ?", []byte(backdate(value)), row)
	}
	exec("UPDATE marks SET score = score - ? WHERE score > ?", setBack.Microseconds(), firstTimeScore)
	exec("DELETE FROM marks WHERE name = 'processes'")
	exec("VACUUM")
	testenv.Must(t, db.Close()) // The last connection to close folds the WAL into the file.
	copyFile(t, filepath.Join(r.DataDir, localSample), path)
}

var datePattern = regexp.MustCompile(`2\d{3}-\d\d-\d\dT`)

func backdate(record string) string {
	const layout = "2006-01-02T"
	return datePattern.ReplaceAllStringFunc(record, func(text string) string {
		date, _ := time.Parse(layout, text)
		return date.Add(-setBack).Format(layout)
	})
}

func copyFile(t *testing.T, from, to string) {
	content, err := os.ReadFile(from)
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(to, content, 0o644))
}
