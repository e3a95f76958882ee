package dashboard

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/tasks"
)

func TestStepsStandAfterWhatTheyWaitFor(t *testing.T) {
	t.Parallel()
	type spot struct{ Column, Row, Undrawn int }
	// Steps 3 to 7: a diamond with a short cut, and a step that starts at once.
	g := graph{First: 3}
	for _, after := range [][]int{{1, 2}, {3}, {3}, {3, 4, 5}, {}} {
		g.add(jobRow{}, tasks.Step{After: after})
	}
	var got []spot
	for _, n := range g.Nodes {
		got = append(got, spot{n.X / (nodeWidth + columnGap), n.Y / (nodeHeight + rowGap), n.Undrawn})
	}
	if diff := cmp.Diff([]spot{{0, 0, 2}, {1, 0, 0}, {1, 1, 0}, {2, 0, 0}, {0, 1, 0}}, got); diff != "" || len(g.Edges) != 5 {
		t.Errorf("%d edges, want 5; spots (-want +got):\n%s", len(g.Edges), diff)
	}
}
