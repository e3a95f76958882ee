package e2e

import (
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

func TestAFullRedisIsNamedAndDeleteClearsItsQueues(t *testing.T) {
	t.Parallel()
	r := rig.OnRedis(t)
	client := connect(t, r.Redis)
	id := r.Enqueue("-f", r.Tasks(3))
	same(t, "the reason with room", r.Batch(id).ReasonCode, "no_worker")

	testenv.Must(t, client.ConfigSet(t.Context(), "maxmemory", "1").Err())
	same(t, "the reason", r.Batch(id).ReasonCode, "store_full")
	holds(t, "the reason", string(r.Batch(id).Reason), "memory")

	r.Run("cancel", id).Exits(ok)
	r.Run("delete", id).Exits(ok)
	same(t, "keys left", len(client.Keys(t.Context(), "*"+id+"*").Val()), 0)
}
