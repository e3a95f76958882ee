package e2e

import (
	"crypto/sha256"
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
// It differs from the store that it was taken from in three ways. The lists of live processes, which
// lapse in seconds, are left out. Its times are set back, so that its leases have lapsed whatever the
// clock of the machine that opens it. And its host and its project's folder have made-up names.
const (
	localSample = "redraft.db"
	redisSample = "redis.txt"
	setBack     = 3653 * 24 * time.Hour
	// firstTimeScore is below any time in microseconds, and above any other score.
	firstTimeScore = 1e15
	sampleHost     = "sample-host"
	sampleProject  = "/sample/project"
)

// loadSample fills the rig's store from a folder of testdata. Its project is then the rig's folder "project".
func loadSample(t *testing.T, r *rig.Rig, name string) {
	if folder := filepath.Join("testdata", name); r.Redis == nil {
		copyFile(t, filepath.Join(folder, localSample), filepath.Join(r.DataDir, localSample))
	} else {
		loadRedis(t, r, filepath.Join(folder, redisSample))
	}
	moveProject(t, r, sampleProject, projectDir(t, r))
}

func loadRedis(t *testing.T, r *rig.Rig, path string) {
	commands, err := os.ReadFile(path)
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

// projectDir is the rig's folder "project", as a store names it.
func projectDir(t *testing.T, r *rig.Rig) string {
	dir, err := filepath.EvalSymlinks(r.Dir)
	testenv.Must(t, err)
	return filepath.Join(dir, "project")
}

// moveProject gives the store's workspaces, and the records of what was applied to them, another folder.
func moveProject(t *testing.T, r *rig.Rig, from, to string) {
	applied := func(dir string) string { return fmt.Sprintf("applied/%x", sha256.Sum256([]byte(dir))) }
	editRecords(t, r, func(rec *record) {
		rec.value = strings.ReplaceAll(rec.value, strconv.Quote(from), strconv.Quote(to))
		if rec.name == applied(from) {
			rec.name = applied(to)
		}
	})
}

// renewEvents makes the outbox's events due now. As old as a sample is, they would be dropped unsent.
func renewEvents(t *testing.T, r *rig.Rig) {
	now := time.Now().UTC()
	editRecords(t, r, func(rec *record) { rec.set("due", now.Format(time.RFC3339Nano)) })
	if r.Redis == nil {
		db := openLocal(t, r)
		defer db.Close()
		_, err := db.Exec("UPDATE marks SET score = ? WHERE space = 'outbox'", now.UnixMicro())
		testenv.Must(t, err)
		return
	}
	const due = "{redraft}:outbox:index:due"
	client := connect(t, r.Redis)
	for _, id := range client.ZRange(t.Context(), due, 0, -1).Val() {
		testenv.Must(t, client.ZAdd(t.Context(), due, redis.Z{Member: id, Score: float64(now.UnixMicro())}).Err())
	}
}

func saveSample(t *testing.T, r *rig.Rig, folder string) {
	moveProject(t, r, projectDir(t, r), sampleProject)
	editRecords(t, r, func(rec *record) {
		rec.set("host", sampleHost)
		rec.value = backdate(rec.value)
	})
	path, save := filepath.Join(folder, redisSample), saveRedis
	if r.Redis == nil {
		path, save = filepath.Join(folder, localSample), saveLocal
	}
	save(t, r, path)
	saved, err := os.ReadFile(path)
	testenv.Must(t, err)
	for _, private := range []string{filepath.Dir(r.Dir), rig.Key, hookKey, hookWord} {
		if strings.Contains(string(saved), private) {
			t.Errorf("%s holds %q", path, private)
		}
	}
}

func saveRedis(t *testing.T, r *rig.Rig, path string) {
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
	testenv.Must(t, os.WriteFile(path, []byte(commands.String()), 0o644))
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
			commands = append(commands, []string{"HSET", key, field, fields[field]})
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
