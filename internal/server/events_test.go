package server

import (
	"bufio"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/tasks"
)

func TestEventsFollowABatchThroughAPauseToItsEnd(t *testing.T) {
	t.Parallel()
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		rig.Work(t)
		s := start(t, rig)
		id := s.submit(`{"task": "[slow]", "require_approval": true}`)
		response := s.open("GET /v1/batches/"+id+"/events", "")
		defer response.Body.Close()
		testenv.Same(t, response.Header.Get("Content-Type"), "text/event-stream")
		rig.Release()

		var states []tasks.BatchState
		lines, lastID := bufio.NewScanner(response.Body), ""
		for lines.Scan() {
			switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
			case "id":
				lastID = value
			case "data":
				var batch tasks.Batch
				testenv.Must(t, json.Unmarshal([]byte(value), &batch))
				if len(states) > 0 && states[len(states)-1] == batch.State {
					continue
				}
				if states = append(states, batch.State); batch.State == tasks.BatchPaused {
					s.do("POST /v1/jobs/"+id+".1/approve", "").is(200)
				}
			}
		}
		testenv.Must(t, lines.Err())
		testenv.Same(t, states, []tasks.BatchState{tasks.BatchRunning, tasks.BatchPaused, tasks.BatchFinished})
		s.do("GET /v1/batches/"+id+"/events", "", "Last-Event-ID", lastID).is(204)
	})
}

func TestStoppingEndsEventStreamsCleanly(t *testing.T) {
	t.Parallel()
	s := start(t, servertest.New(t, ""))
	response := s.open("GET /v1/batches/"+s.submit(mixedFile)+"/events", "")
	defer response.Body.Close()
	testenv.Must(t, s.stop())
	// A stream that had outlasted the grace time would have been cut off, which is an error here.
	_, err := io.ReadAll(response.Body)
	testenv.Must(t, err)
}
