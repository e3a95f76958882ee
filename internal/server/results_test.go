package server

import (
	"strings"
	"testing"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/export"
	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/tasks"
)

func TestResultsComeAsCSVAndAsATable(t *testing.T) {
	t.Parallel()
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		rig.Work(t)
		s := start(t, rig)
		batch := s.await(s.submit(mixedFile), tasks.BatchFinished)
		route, jobs := "GET /v1/batches/"+batch.ID, rig.Client.Results(t.Context(), batch.ID, redraft.Filter{})
		var printed, table strings.Builder
		testenv.Must(t, export.CSV(&printed, batch, jobs))
		testenv.Must(t, export.Table(&table, export.TableCSV, batch, jobs))

		testenv.Same(t, s.do(route+"/results?format=csv", "").is(200).body, printed.String())
		testenv.Same(t, strings.Count(s.do(route+"/results?format=csv&limit=2", "").is(200).body, batch.ID), 2)
		testenv.Same(t, s.do(route+"/table", "").is(200).body, table.String())
		testenv.Same(t, s.do(route+"/table?format=xlsx", "").is(200).body[:2], "PK")
		s.do(route+"/table?format=ods", "").refuses(400, "csv or xlsx")
		s.do(route+"/results?format=csv&state=nice", "").refuses(400, "no state")
	})
}
