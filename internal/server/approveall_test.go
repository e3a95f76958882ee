package server

import (
	"fmt"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/tasks"
)

func TestAPersonEditsApprovesManyAndSendsBack(t *testing.T) {
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		rig.Work(t)
		s := start(t, rig)
		id := s.submit(`{"defaults": {"require_approval": true}, "tasks": [{"task": "[case-a]"}, {"task": "[case-b]"}, {"task": "[case-c]"}]}`)
		s.await(id, tasks.BatchPaused)
		first, many := "POST /v1/jobs/"+id+".1/", "POST /v1/batches/"+id+"/approve"

		for _, bad := range []string{`""`, `null`, `" "`, `5`} {
			s.do(first+"approve", `{"text": `+bad+`}`).refuses(400, "text")
		}
		s.do(first+"approve", `{"text": "Mine.", "attempt": 2}`).refuses(409, "attempt 1")
		edited := decode[tasks.Job](s.do(first+"approve", `{"text": "Mine."}`).is(200))
		testenv.Same(t, fmt.Sprintln(edited.State, edited.FinalOutput, edited.History[1].Model), "approved Mine. person\n")

		for _, bad := range []string{``, `{"all": false}`, `{"all": true, "drafts": []}`, `{"drafts": "all"}`} {
			s.do(many, bad).refuses(400, "drafts")
		}
		digest := decode[tasks.Job](s.do("GET /v1/jobs/"+id+".2", "").is(200)).History[0].Digest
		seen := fmt.Sprintf(`{"drafts": [{"job": "%s.2", "digest": %q}, {"job": "%[1]s.3", "digest": %[2]q}]}`, id, digest)
		some := decode[tasks.Approvals](s.do(many, seen).is(200))
		testenv.Same(t, fmt.Sprintln(some.Approved, len(some.Refused), some.Refused[0].Job), "1 1 "+id+".3\n")
		testenv.Same(t, decode[tasks.Approvals](s.do(many, `{"all": true}`).is(200)).Approved, 1)

		s.do("POST /v1/batches/"+id+"/retry", `{"feedback": "Again."}`).refuses(400, "one job")
		s.do(first+"retry", `{"feedback": "Again."}`).is(200)
		s.await(id, tasks.BatchPaused)
		testenv.Same(t, decode[tasks.Job](s.do("GET /v1/jobs/"+id+".1", "").is(200)).Attempts, 3)
	})
}
