package present

import (
	"fmt"
	"slices"
	"testing"

	"github.com/redraft/redraft/tasks"
)

func TestStatesPutEndedJobsFirst(t *testing.T) {
	batch := tasks.Batch{Counts: map[tasks.State]int{tasks.Waiting: 5, tasks.Running: 1, tasks.Approved: 2, tasks.Rejected: 1, tasks.Failed: 0}}
	want := []tasks.State{tasks.Approved, tasks.Rejected, tasks.Running, tasks.Waiting}
	if got := States(batch); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRoles(t *testing.T) {
	count := func(n int, noun string) string { return fmt.Sprint(n, " ", noun, "s") }
	for want, slots := range map[string]map[tasks.Stage]int{
		"":                      {tasks.StageCheck: 2},
		"reviewer with 4 slots": {tasks.StageReview: 4},
		"worker with 16 slots, reviewer with 4 slots": {tasks.StageGenerate: 16, tasks.StageReview: 4},
	} {
		if got := Roles(tasks.Process{Slots: slots}, count); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDollars(t *testing.T) {
	for usd, want := range map[float64]string{
		0: "$0.00", 0.1: "$0.10", 1234.5: "$1,234.50", 0.001: "$0.0010", 0.00025: "$0.00025", 1e-8: "< $0.000001",
	} {
		if got := Cost(&usd); got != want {
			t.Errorf("%v: got %q, want %q", usd, got, want)
		}
	}
	if got := Cost(nil); got != "unknown" {
		t.Errorf("an unknown cost is shown as %q", got)
	}
}

func TestBatchState(t *testing.T) {
	for _, test := range []struct {
		flag      bool
		cancelled int
		want      string
	}{{true, 1, "cancelled"}, {false, 2, "cancelled"}, {false, 1, "finished"}} {
		batch := tasks.Batch{State: tasks.BatchFinished, Total: 2, Cancelled: test.flag, Counts: map[tasks.State]int{tasks.Cancelled: test.cancelled}}
		if got := BatchState(batch); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestIDs(t *testing.T) {
	for _, c := range []struct {
		id      string
		isJob   bool
		n       int
		inBatch string
	}{
		{JobID("last", 12), true, 12, "b.12"}, {"last", false, 0, "b"}, {"last.x", true, 0, "b.x"}, {"last.-1", true, 0, "b.-1"},
	} {
		if IsJob(c.id) != c.isJob || JobNumber(c.id) != c.n || WithBatch(c.id, "b") != c.inBatch {
			t.Errorf("%+v: got %v, %d, %q", c, IsJob(c.id), JobNumber(c.id), WithBatch(c.id, "b"))
		}
	}
}
