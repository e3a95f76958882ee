package dashboard

import (
	"context"
	"fmt"
	"strings"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

// stepsDrawn is as many steps as a person can follow in one picture.
const stepsDrawn = 24

// The graph's measures, in pixels. The template draws a node at this size.
const (
	nodeWidth, nodeHeight = 176, 52
	columnGap, rowGap     = 48, 20
)

// A graph draws a range of the steps of one row's pipeline.
type graph struct {
	// Row, First and Last count from 1.
	Row, Rows, First, Last int
	Earlier, Later         string
	Leads                  []lead

	Width, Height int
	Nodes         []node
	// Edges are SVG paths.
	Edges []string
}

type node struct {
	jobRow
	Step     int
	Critical bool
	// After names the steps that it waits for, and Undrawn counts those that come before the first one drawn.
	After   string
	Undrawn int
	X, Y    int
}

// graph draws the chosen steps or, if none are chosen, the first that need a person.
func (d dashboard) graph(ctx context.Context, batch tasks.Batch, at selection) (*graph, error) {
	leads, err := d.leads(ctx, batch, at)
	if err != nil {
		return nil, err
	}
	if at.Row == 0 && at.Step == 0 && len(leads) > 0 {
		first := leads[0].Places[0]
		at.Row, at.Step = first.row, first.first
	}
	steps := len(batch.Steps)
	g := &graph{Rows: batch.Total / steps, First: 1, Leads: leads}
	g.Row = min(max(at.Row, 1), g.Rows)
	if steps > stepsDrawn {
		g.First = min(max(at.Step, 1), steps)
	}
	g.Last = min(g.First+stepsDrawn-1, steps)
	if g.First > 1 {
		g.Earlier = at.steps(g.Row, g.First-stepsDrawn)
	}
	if g.Last < steps {
		g.Later = at.steps(g.Row, g.Last+1)
	}

	for job, err := range d.client.Results(ctx, batch.ID, redraft.Filter{After: (g.Row-1)*steps + g.First - 1}) {
		if err != nil {
			return nil, err
		}
		step := g.First + len(g.Nodes) // A damaged job does not say which step it is.
		g.add(rowOf(job), batch.Steps[step-1])
		if step == g.Last {
			break
		}
	}
	return g, nil
}

// add puts a step in the column after all that it waits for, below the steps already there. Steps
// wait only for earlier ones, so one pass in order places them all.
func (g *graph) add(job jobRow, step tasks.Step) {
	n := node{jobRow: job, Step: g.First + len(g.Nodes), Critical: step.Critical}
	var sources []node
	var names []string
	for _, earlier := range step.After {
		if earlier < g.First {
			n.Undrawn++
			continue
		}
		source := g.Nodes[earlier-g.First]
		sources, names = append(sources, source), append(names, source.Name)
		n.X = max(n.X, source.X+nodeWidth+columnGap)
	}
	for _, other := range g.Nodes {
		if other.X == n.X {
			n.Y += nodeHeight + rowGap
		}
	}
	for _, source := range sources {
		g.Edges = append(g.Edges, edge(source, n))
	}
	n.After = strings.Join(names, ", ")
	g.Nodes = append(g.Nodes, n)
	g.Width, g.Height = max(g.Width, n.X+nodeWidth), max(g.Height, n.Y+nodeHeight+rowGap)
}

// edge joins two nodes. One that skips a column runs in the gap between two rows, so that it never
// seems to touch a step on its way.
func edge(from, to node) string {
	x, y, endY := from.X+nodeWidth, from.Y+nodeHeight/2, to.Y+nodeHeight/2
	path := fmt.Sprintf("M%d %d", x, y)
	if to.X-x > columnGap {
		gap := from.Y + nodeHeight + rowGap/2
		path += bend(y, gap) + fmt.Sprint("H", to.X-columnGap)
		y = gap
	}
	return path + bend(y, endY)
}

// bend is the curve across the gap between two columns. It ends horizontally.
func bend(fromY, toY int) string {
	const level = 8
	return fmt.Sprintf("c%[1]d 0 %[1]d %[2]d %[3]d %[2]dh%[4]d", (columnGap-level)/2, toY-fromY, columnGap-level, level)
}
