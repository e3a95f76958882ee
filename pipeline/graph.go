// Package pipeline treats the steps of a pipeline as a graph. It validates them and says which
// start or are skipped next. It does no I/O and keeps no state: the caller owns the steps' states.
//
// Steps are indexes into the slice given to [New], so they count from 0. Only a [StepError],
// which is for people, counts from 1.
package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/redraft/redraft/tasks"
)

// A Graph is a valid pipeline. Every step waits only for earlier ones, so it has no cycle. It
// never changes and is safe for concurrent use.
type Graph struct {
	steps []node
}

type node struct {
	after    []int
	receives bool // It is given the output of every step in after.
	critical bool
}

// A StepError is a fault in one field of one step.
type StepError struct {
	// Step counts from 1.
	Step           int
	Field, Message string
}

func (e *StepError) Error() string {
	return fmt.Sprintf("step %d: %s: %s", e.Step, e.Field, e.Message)
}

// New builds the graph of steps. Needs refers to a step by its name as written, before any row
// fills it in, and to a step without a name as "Step N". UsePreviousOutput gives the first step
// nothing. The error joins a [*StepError] for every fault.
func New(steps []tasks.Spec) (*Graph, error) {
	named := make(map[string][]int, len(steps))
	for i, step := range steps {
		name := cmp.Or(step.Name, fmt.Sprintf("Step %d", i+1))
		named[name] = append(named[name], i)
	}

	graph := &Graph{steps: make([]node, len(steps))}
	var faults []error
	for i, step := range steps {
		n := node{receives: step.UsePreviousOutput || step.Needs != nil, critical: step.Critical}
		switch {
		case step.UsePreviousOutput && step.Needs != nil:
			faults = append(faults, &StepError{i + 1, "needs", "cannot go together with use_previous_output; name the previous step in needs"})
		case step.Needs != nil:
			var err error
			n.after, err = resolve(i, step.Needs, named)
			faults = append(faults, err)
		case i > 0:
			n.after = []int{i - 1}
		}
		graph.steps[i] = n
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	return graph, nil
}

// resolve turns the needs of one step into indexes.
func resolve(step int, needs []string, named map[string][]int) ([]int, error) {
	var after []int
	var faults []error
	seen := make(map[string]bool, len(needs))
	for _, name := range needs {
		found := named[name]
		fault := ""
		switch {
		case seen[name]:
			fault = "is listed twice"
		case len(found) == 0:
			fault = "is not the name of a step"
		case found[0] == step:
			fault = "is this step itself"
		case found[0] > step:
			fault = fmt.Sprintf("is step %d, which comes later; move it up", found[0]+1)
		case len(found) > 1 && found[1] < step:
			fault = fmt.Sprintf("names both step %d and step %d; rename one", found[0]+1, found[1]+1)
		default:
			after = append(after, found[0])
		}
		if fault != "" {
			faults = append(faults, &StepError{step + 1, "needs", fmt.Sprintf("%.60q %s", name, fault)})
		}
		seen[name] = true
	}
	return after, errors.Join(faults...)
}

// After lists the steps that step waits for directly.
func (g *Graph) After(step int) []int { return slices.Clone(g.steps[step].after) }

// Inputs lists the steps whose output step receives, in the order of its Needs.
func (g *Graph) Inputs(step int) []int {
	if !g.steps[step].receives {
		return nil
	}
	return g.After(step)
}
