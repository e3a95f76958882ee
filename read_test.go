package redraft_test

import (
	"slices"
	"testing"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/tasks"
)

func TestListLeavesOutFinishedBatches(t *testing.T) {
	onBothBackEnds(t, func(t *testing.T, client *redraft.Client) {
		var want []string
		for _, cancel := range []bool{true, false, true, false, true} {
			batch, err := client.Enqueue(t.Context(), tasks.Submission{Tasks: []tasks.Spec{{Task: "x", RequireApproval: true}}})
			testenv.Must(t, err)
			if cancel {
				testenv.Must(t, client.Cancel(t.Context(), batch.ID))
				_, err = client.Wait(t.Context(), batch.ID, redraft.WaitOptions{})
				testenv.Must(t, err)
			} else {
				want = slices.Insert(want, 0, batch.ID)
			}
		}
		var got []string
		for batch, err := range client.List(t.Context(), redraft.ListOptions{Unfinished: true}) {
			testenv.Must(t, err)
			got = append(got, batch.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
