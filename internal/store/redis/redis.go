// Package redis keeps Redraft's records in Redis.
//
// A space is one hash of records, one hash of counters and a sorted set for each index. Every key
// carries the namespace as its hash tag, so a commit stays within one slot of a cluster.
package redis

import (
	"context"
	_ "embed" // For the scripts.
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/redraft/redraft/internal/store"
)

var (
	//go:embed get.lua
	getSource string
	//go:embed commit.lua
	commitSource string

	getScript    = goredis.NewScript(getSource)
	commitScript = goredis.NewScript(commitSource)
)

// A stored record is its version, in this many bytes, and then its value.
const versionBytes = 8

// Store implements [store.Store].
type Store struct {
	client  goredis.UniversalClient
	address string
	prefix  string
}

// Open connects to the server and makes sure that it can be used.
func Open(ctx context.Context, server Server, namespace string) (*Store, error) {
	s := &Store{client: server.Connect(), address: server.String(), prefix: "{" + namespace + "}:"}
	if err := s.client.Ping(ctx).Err(); err != nil {
		s.Close()
		return nil, fmt.Errorf("cannot reach Redis at %s: %w; start it or correct REDRAFT_REDIS_URL, "+
			"or unset that to work from a local file", s.address, err)
	}
	if err := s.requireVersion(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) records(space string) string  { return s.prefix + space + ":records" }
func (s *Store) counters(space string) string { return s.prefix + space + ":counters" }
func (s *Store) index(key store.Key) string   { return s.prefix + key.Space + ":index:" + key.Name }

// scriptCall collects a script's keys, each named once, and its arguments.
type scriptCall struct {
	keys []string
	args []any
}

// key returns the position of name in the script's KEYS.
func (c *scriptCall) key(name string) int {
	at := slices.Index(c.keys, name)
	if at < 0 {
		at, c.keys = len(c.keys), append(c.keys, name)
	}
	return at + 1
}

func (c *scriptCall) add(args ...any) { c.args = append(c.args, args...) }

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, query store.Query) (store.Snapshot, error) {
	// The first key is always given: it routes the script within a cluster.
	call := scriptCall{keys: []string{s.counters(query.Counters)}}
	call.add(query.Counters)
	for _, key := range query.Records {
		call.add(call.key(s.records(key.Space)), key.Name)
	}
	reply, err := getScript.Run(ctx, s.client, call.keys, call.args...).StringSlice()
	if err != nil {
		return store.Snapshot{}, s.failed(err)
	}
	clock, records, counters := reply[:2], reply[2:2+len(query.Records)], reply[2+len(query.Records):]

	snapshot := store.Snapshot{
		Now:      time.Unix(number(clock[0]), number(clock[1])*int64(time.Microsecond)),
		Records:  make([]store.Record, len(records)),
		Counters: make(map[string]int64, len(counters)/2),
	}
	for i, stored := range records {
		if raw := []byte(stored); len(raw) >= versionBytes {
			version := store.Version(binary.BigEndian.Uint64(raw))
			snapshot.Records[i] = store.Record{Version: version, Value: raw[versionBytes:]}
		}
	}
	for pair := range slices.Chunk(counters, 2) {
		if n := number(pair[1]); n != 0 {
			snapshot.Counters[pair[0]] = n
		}
	}
	return snapshot, nil
}

// Commit implements [store.Store].
func (s *Store) Commit(ctx context.Context, tx *store.Tx) error {
	var call scriptCall
	call.add(encodeVersion(tx.Stamp))
	for _, guard := range tx.Versions {
		call.add("version", call.key(s.records(guard.Key.Space)), guard.Key.Name, encodeVersion(guard.Version))
	}
	for _, guard := range tx.Ceilings {
		call.add("ceiling", call.key(s.counters(guard.Key.Space)), guard.Key.Name, guard.N)
	}
	s.addWrites(&call, tx)
	applied, err := commitScript.Run(ctx, s.client, call.keys, call.args...).Bool()
	switch {
	case err != nil:
		return s.failed(err)
	case !applied:
		return store.ErrConflict
	}
	return nil
}

// addWrites orders the writes for a Redis that is out of memory. That judges a script by its first
// write alone: it refuses one that begins by adding, and lets all of any other through.
func (s *Store) addWrites(call *scriptCall, tx *store.Tx) {
	if tx.MakesRoom {
		call.add("HDEL", call.key(s.records("")), "", "")
	}
	for _, put := range tx.Puts {
		call.add("HSET", call.key(s.records(put.Key.Space)), put.Key.Name, append(encodeVersion(tx.Stamp), put.Value...))
	}
	for _, add := range tx.Adds {
		call.add("HINCRBY", call.key(s.counters(add.Key.Space)), add.Key.Name, add.N)
	}
	marked := make(map[store.Mark]bool, len(tx.Marks))
	for _, mark := range tx.Marks {
		call.add("ZADD", call.key(s.index(mark.Index)), mark.Score, mark.Member)
		mark.Score = 0
		marked[mark] = true
	}
	for _, mark := range tx.Unmarks {
		if !marked[mark] {
			call.add("ZREM", call.key(s.index(mark.Index)), mark.Member, "")
		}
	}
	for _, key := range tx.Deletes {
		call.add("HDEL", call.key(s.records(key.Space)), key.Name, "")
	}
}

// Range implements [store.Store].
func (s *Store) Range(ctx context.Context, index store.Key, span store.Span) ([]store.Entry, error) {
	from, to := span.Min, span.Max
	order := "ZRANGEBYSCORE"
	if span.Reverse {
		order, from, to = "ZREVRANGEBYSCORE", to, from
	}
	cmd := goredis.NewZSliceCmd(ctx, order, s.index(index), from, to, "WITHSCORES", "LIMIT", 0, span.Limit)
	if err := s.client.Process(ctx, cmd); err != nil {
		return nil, s.failed(err)
	}
	var entries []store.Entry
	for _, found := range cmd.Val() {
		entries = append(entries, store.Entry{Member: fmt.Sprint(found.Member), Score: int64(found.Score)})
	}
	return entries, nil
}

// Drop implements [store.Store]. Redis frees the memory in the background.
func (s *Store) Drop(ctx context.Context, space string, indexes []string) error {
	keys := []string{s.records(space), s.counters(space)}
	for _, name := range indexes {
		keys = append(keys, s.index(store.Key{Space: space, Name: name}))
	}
	return s.failed(s.client.Unlink(ctx, keys...).Err())
}

// Close implements [store.Store].
func (s *Store) Close() error { return s.client.Close() }

func (s *Store) failed(err error) error {
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "OOM command not allowed"):
		return fmt.Errorf("the Redis server at %s is out of memory; raise its maxmemory, or run: redraft delete --older-than 30d", s.address)
	}
	return fmt.Errorf("the Redis server at %s: %w", s.address, err)
}

func encodeVersion(version store.Version) []byte {
	if version == 0 {
		return []byte{}
	}
	return binary.BigEndian.AppendUint64(nil, uint64(version))
}

// number reads an integer that Redis wrote. Anything else counts as zero.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
