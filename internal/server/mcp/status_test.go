package mcp

import (
	"strings"
	"testing"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server/servertest"
)

func TestAModelIsToldOfATrialAndOfUnreviewedResults(t *testing.T) {
	t.Parallel()
	rig := servertest.New(t, "")
	c := connect(t, rig, Options{})
	list := strings.Repeat(`{"task": "[case-a]"},`, 59) + `{"task": "[case-a]"}`
	id := call[batchView](c, "enqueue", `{"spot_check": "20%", "first": 2, "tasks": [`+list+`]}`).ID
	has(t, c.await(id).Note, "The trial has ended", "redraft resume "+id)

	testenv.Must(t, rig.Client.Resume(t.Context(), id, redraft.ResumeOptions{}))
	has(t, c.await(id).SpotCheck, "at most 12", "redraft retry "+id+" --unreviewed")
	left := call[page](c, "results", `{"id": "`+id+`", "state": "completed"}`).Jobs[0].ID
	for _, tool := range []string{"status", "results"} {
		has(t, c.text(tool, `{"id": "`+left+`"}`, false), `"unreviewed":true`, "UNREVIEWED.")
	}
}
