package dashboard

import (
	"context"
	"fmt"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

// placesListed is how many places a lead names before it refers to the table.
const placesListed = 5

// A place is a part of a pipeline that one graph shows: a row, and the first step drawn. Both count from 1.
type place struct{ row, first int }

func placeOf(batch tasks.Batch, job tasks.Job) place {
	before, steps := present.JobNumber(job.ID)-1, len(batch.Steps)
	return place{before/steps + 1, before%steps/stepsDrawn*stepsDrawn + 1}
}

// A lead points to the first places where a pipeline's steps are in a state that needs a person.
type lead struct {
	State  tasks.State
	Count  int
	Places []placeLink
	// More is set if there are other places.
	More bool
}

type placeLink struct {
	place
	Label, Address string
}

// leads has the most urgent state first. It is empty if one graph shows the whole batch.
func (d dashboard) leads(ctx context.Context, batch tasks.Batch, at selection) (leads []lead, err error) {
	if batch.Total == len(batch.Steps) && batch.Total <= stepsDrawn {
		return nil, nil
	}
	for _, state := range []tasks.State{tasks.Failed, tasks.Held, tasks.Rejected} {
		found := lead{State: state, Count: batch.Counts[state]}
		if found.Count == 0 {
			continue
		}
		if found.Places, err = d.placesIn(ctx, batch, at, state); err != nil {
			return nil, err
		}
		if found.More = len(found.Places) > placesListed; found.More {
			found.Places = found.Places[:placesListed]
		}
		if len(found.Places) > 0 {
			leads = append(leads, found)
		}
	}
	return leads, nil
}

// placesIn returns at most one place more than are listed.
func (d dashboard) placesIn(ctx context.Context, batch tasks.Batch, at selection, state tasks.State) (links []placeLink, _ error) {
	for job, err := range d.client.Results(ctx, batch.ID, redraft.Filter{State: state}) {
		if err != nil {
			return nil, err
		}
		p := placeOf(batch, job)
		if len(links) > 0 && links[len(links)-1].place == p {
			continue
		}
		label := "row " + number(p.row)
		if batch.Total == len(batch.Steps) {
			label = "step " + number(job.Step)
		} else if len(batch.Steps) > stepsDrawn {
			label = fmt.Sprintf("step %s of %s", number(job.Step), label)
		}
		if links = append(links, placeLink{p, label, at.steps(p.row, p.first)}); len(links) > placesListed {
			break
		}
	}
	return links, nil
}
