package redraft_test

import (
	"testing"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/tasks"
)

func TestNestedValuesAreFilledInAsWritten(t *testing.T) {
	const value = `["R&D",{"a<b>":"\\u0026 \\& \"é\""}]`
	onBothBackEnds(t, func(t *testing.T, client *redraft.Client) {
		batch, err := client.RunBatch(t.Context(), tasks.Submission{
			Tasks: []tasks.Spec{{Task: "{{tags}}"}},
			Rows: func(yield func(tasks.Row, error) bool) {
				yield(tasks.Row{{Column: "tags", Value: value, Literal: true}}, nil)
			},
		}, redraft.RunOptions{})
		testenv.Must(t, err)
		job, err := client.Job(t.Context(), batch.ID+".1")
		testenv.Must(t, err)
		testenv.Same(t, job.Task, value)
	})
}
