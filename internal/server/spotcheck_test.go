package server

import (
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/tasks"
)

func TestRetryReviewsWhatASpotCheckLeftOut(t *testing.T) {
	t.Parallel()
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		s := start(t, rig)
		rig.Work(t)
		id := s.submit(`{"spot_check": "20%", "tasks": [` + strings.Repeat(`{"task": "[case-a]"},`, 59) + `{"task": "[case-a]"}]}`)
		if s.await(id, tasks.BatchFinished).Counts[tasks.Completed] == 0 {
			t.Fatal("every job was reviewed")
		}
		s.do("POST /v1/batches/"+id+"/retry", `{"unreviewed": true}`).is(200)
		testenv.Same(t, s.await(id, tasks.BatchFinished).Counts, counts{tasks.Approved: 60})
	})
}
