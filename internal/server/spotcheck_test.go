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
		id := s.submit(`{"spot_check": "20%", "tasks": [` + strings.Repeat(`{"task": "[case-a]"},`, 60) + `{"task": "[case-a]", "review": false}]}`)
		listed := func(query string) int {
			return strings.Count(s.do("GET /v1/batches/"+id+"/results?"+query, "").is(200).body, "\n")
		}
		left := s.await(id, tasks.BatchFinished).Report.SpotCheck.Unreviewed
		if left == 0 {
			t.Fatal("every job was reviewed")
		}
		testenv.Same(t, []int{listed("unreviewed=true"), listed("unreviewed=true&state=approved"), listed("unreviewed=false")}, []int{left, 0, 61})
		s.do("GET /v1/batches/"+id+"/results?unreviewed=maybe", "").refuses(400, "false or true")

		s.do("POST /v1/batches/"+id+"/retry", `{"unreviewed": true}`).is(200)
		testenv.Same(t, s.await(id, tasks.BatchFinished).Counts, counts{tasks.Approved: 60, tasks.Completed: 1})
		testenv.Same(t, listed("unreviewed=true"), 0)
	})
}
