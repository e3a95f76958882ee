package mcp

import (
	"encoding/json"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/tasks"
)

func TestRunAndEnqueueTakeRows(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, _ *servertest.Rig, c *caller) {
		const rows = `"rows": [{"id": "007"}, {"id": 8}]`
		has(t, c.text("run", `{"task": "[case-{{id}}]", `+rows+`}`, false), `"total":2`, "<of> case-007", "<of> case-8")

		id := call[batchView](c, "enqueue", `{"key": "k", "tasks": [{"task": "[case-{{id}}]"}], `+rows+`}`).ID
		testenv.Same(t, c.await(id).Counts, counts{tasks.Approved: 2})
		has(t, c.text("enqueue", `{"tasks": [{"task": "{{sku}}"}], `+rows+`}`, true), "row 1", "sku")
	})
}

func TestDataComesOnlyWithAWholeResult(t *testing.T) {
	t.Parallel()
	const output = `{"price":1.50}`
	data := func(state tasks.State, want excerpt) string {
		job := tasks.Job{State: state, FinalOutput: output, Data: json.RawMessage(output)}
		return string(viewJob(job).withText(job, want).Data)
	}
	testenv.Same(t, data(tasks.Approved, excerpt{size: 100}), output)
	testenv.Same(t, data(tasks.Approved, excerpt{size: 5}), "")
	testenv.Same(t, data(tasks.Rejected, excerpt{size: 100, unapproved: true}), "")
}
