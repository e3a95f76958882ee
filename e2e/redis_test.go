package e2e

import (
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

func connect(t *testing.T, server *testenv.RedisServer) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: server.Address})
	t.Cleanup(func() { client.Close() })
	return client
}

// info returns one field of the server's INFO.
func info(t *testing.T, client *redis.Client, field string) string {
	_, rest, _ := strings.Cut(client.Info(t.Context(), "all").Val(), "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

// inFlight starts a fleet on six jobs, and holds the draft of the first and the review of the second.
func inFlight(r *rig.Rig) (id string, hold *rig.Hold, worker *rig.Process) {
	hold = r.Hold(func(c rig.Call) bool { return c.Tag == "#1" && !c.WantsVerdict || c.Tag == "#2" && c.WantsVerdict })
	worker, _ = r.Fleet()
	id = r.Enqueue("-f", r.Tasks(6), "--max-workers", "2")
	hold.Await(2)
	return id, hold, worker
}

// paidOnce waits for the batch of inFlight, and wants no call to have been repeated.
func paidOnce(t *testing.T, r *rig.Rig, id string) {
	t.Helper()
	r.Finish(id, ok)
	same(t, "jobs", outcomes(r.Jobs(id)), all(6, "approved/1"))
	same(t, "drafts", tags(r.Drafts()), "#1 #2 #3 #4 #5 #6")
	same(t, "reviews", tags(r.Reviews()), "#1 #2 #3 #4 #5 #6")
}

func TestRepliesAreHeldWhileRedisRestarts(t *testing.T) {
	t.Parallel()
	r := rig.OnRedis(t, "--appendfsync", "always")
	id, hold, worker := inFlight(r)
	waiter := r.Start("resume", id)
	waiter.AwaitStderr(id)

	r.Redis.Kill()
	hold.Release()
	worker.AwaitStderr("replies are held")
	waiter.AwaitStderr("waiting for the store")
	r.Redis.Start()
	waiter.Wait().Exits(ok)
	worker.AwaitStderr("works again")
	paidOnce(t, r, id)
}

func TestLostQueuesAreRebuiltFromTheRecords(t *testing.T) {
	t.Parallel()
	r := rig.OnRedis(t)
	id := r.Enqueue("-f", r.Tasks(6))
	client := connect(t, r.Redis)
	testenv.Must(t, client.Del(t.Context(), client.Keys(t.Context(), "asynq:*").Val()...).Err())
	r.Fleet()
	paidOnce(t, r, id)
}

func TestRepliesAreHeldWhileRedisIsOutOfMemory(t *testing.T) {
	t.Parallel()
	r := rig.OnRedis(t)
	client := connect(t, r.Redis)
	id, hold, worker := inFlight(r)

	testenv.Must(t, client.ConfigSet(t.Context(), "maxmemory", "1").Err())
	hold.Release()
	worker.AwaitStderr("out of memory")
	same(t, "the first jobs", outcomes(r.Jobs(id)[:2]), "running:generate/0 running:review/1")
	r.Run("enqueue", "One more").Exits(badInput).Says("will not fit")
	testenv.Must(t, client.ConfigSet(t.Context(), "maxmemory", "0").Err())
	paidOnce(t, r, id)
}

func TestABatchThatWillNotFitIsRefusedWhole(t *testing.T) {
	t.Parallel()
	r := rig.OnRedis(t)
	client := connect(t, r.Redis)
	used, err := strconv.Atoi(info(t, client, "used_memory"))
	testenv.Must(t, err)
	testenv.Must(t, client.ConfigSet(t.Context(), "maxmemory", strconv.Itoa(used+8<<20)).Err())

	r.Run("enqueue", "-f", r.Tasks(20_000)).Exits(badInput).Says("will not fit", "redraft delete")
	same(t, "keys that it left", client.Keys(t.Context(), "*").Val(), []string{})
	r.Enqueue("-f", r.Tasks(100))
}

func TestAFullRedisCanBeEmptied(t *testing.T) {
	t.Parallel()
	r := rig.OnRedis(t)
	worker := r.Serve("worker")
	finished := r.Enqueue("Write #1", "--no-review")
	r.Finish(finished, ok)
	worker.Kill()
	unfinished := r.Enqueue("-f", r.Tasks(10))

	testenv.Must(t, connect(t, r.Redis).ConfigSet(t.Context(), "maxmemory", "1").Err())
	r.Run("results", finished).Exits(ok).Prints("draft 1 of #1")
	r.Run("delete", "--older-than", "0s").Exits(ok).Says("1 batch")
	r.Run("cancel", unfinished).Exits(ok)
	r.Run("delete", unfinished).Exits(ok)
}

func TestARedisThatCanLoseWorkIsWarnedOf(t *testing.T) {
	t.Parallel()
	risky := rig.OnRedis(t, "--appendonly", "no", "--maxmemory-policy", "allkeys-lru")
	fixes := []string{"appendonly yes", "noeviction"}
	risky.Run("enqueue", "Write #1").Exits(ok).Says(fixes...)
	risky.Run("doctor").Exits(ok).Prints(fixes...)
	holds(t, "the worker's log", risky.Serve("worker").Stderr(), fixes...)
	rig.OnRedis(t).Run("enqueue", "Write #1").Exits(ok).Hides(fixes...)
}

func TestAWaitEndsWhenRedisComesBackEmpty(t *testing.T) {
	t.Parallel()
	r := rig.OnRedis(t, "--appendonly", "no")
	worker := r.Serve("worker")
	run := r.Start("run", "Write #1")
	run.AwaitStderr("no reviewer")
	r.Redis.Kill()
	r.Redis.Start()
	run.Wait().Exits(cannotWork).Hides("is stored")
	r.Finish(r.Enqueue("Write #2", "--no-review"), ok)
	same(t, "the worker has exited", worker.Exited(), false)
}
