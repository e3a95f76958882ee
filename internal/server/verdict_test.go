package server

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/tasks"
)

func TestAVerdictHoldsOnlyForItsDigest(t *testing.T) {
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		rig.Work(t)
		s := start(t, rig)
		id := s.submit(`{"task": "[case-a]", "require_approval": true}`)
		held := func() string {
			s.await(id, tasks.BatchPaused)
			job := decode[tasks.Job](s.do("GET /v1/jobs/"+id+".1", "").is(200))
			return job.History[job.Attempts-1].Digest
		}
		approve, reject := "POST /v1/jobs/"+id+".1/approve", "POST /v1/jobs/"+id+".1/reject"

		first := held()
		for _, bad := range []string{`""`, `null`, `12345678`, `"not hex!"`, `"` + first[:7] + `"`} {
			s.do(approve, `{"digest": `+bad+`}`).refuses(400, "digest")
		}
		s.do(reject, `{"attempt": "1", "feedback": "No."}`).refuses(400, `"attempt" must be`)
		s.do(reject, fmt.Sprintf(`{"digest": %q, "feedback": "Again."}`, first)).is(200)

		second := held()
		s.do(approve, fmt.Sprintf(`{"attempt": 2, "digest": %q}`, first)).refuses(409, "another text")
		s.do(reject, fmt.Sprintf(`{"digest": %q, "feedback": "No."}`, first)).refuses(409, "another text")
		s.do(approve, fmt.Sprintf(`{"digest": %q}`, strings.ToUpper(second[:8]))).is(200)
		s.await(id, tasks.BatchFinished)
	})
}
