package server

import (
	"testing"

	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/tasks"
)

func TestOnlyAFinishedBatchIsDeleted(t *testing.T) {
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		s := start(t, rig)
		id := s.submit(`{"task": "Write", "require_approval": true}`)
		route := "DELETE /v1/batches/" + id
		s.do(route, "").refuses(409, "has not finished")
		rig.Work(t)
		s.await(id, tasks.BatchPaused)
		s.do(route, "").refuses(409, "has not finished")
		s.do("POST /v1/jobs/"+id+".1/approve", "").is(200)

		s.do(route, "", "Authorization", "").is(401)
		s.do(route, "", "Sec-Fetch-Site", "cross-site").refuses(403, "another origin")
		s.do(route+".1", "").refuses(404, "only a whole batch")
		s.await(id, tasks.BatchFinished)
		s.do("DELETE /v1/batches/last", "").refuses(404, "give the batch's own id")

		s.do(route, "").is(204)
		s.do("GET /v1/batches/"+id, "").refuses(404, "there is no batch")
		s.do(route, "").refuses(404, "there is no batch")
	})
}
