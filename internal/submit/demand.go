package submit

import (
	"cmp"
	"slices"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/stage"
	"github.com/redraft/redraft/tasks"
)

// addDemand adds what it takes to work on a resolved task.
func addDemand(demand *ledger.Demand, task tasks.Spec) {
	const mostModels = 64 // The list is for early warnings, and must not grow with the batch.
	addLane := func(at tasks.Stage, provider string) {
		if lane := ledger.LaneOf(at, provider); !slices.Contains(demand.Lanes, lane) {
			demand.Lanes = append(demand.Lanes, lane)
		}
	}
	rules := stage.Rules(task)
	for _, model := range []loop.Model{rules.Worker, cmp.Or(rules.Escalation, rules.Worker)} {
		addLane(tasks.StageGenerate, model.Provider)
		if !slices.Contains(demand.Models, model.Name) && len(demand.Models) < mostModels {
			demand.Models, demand.Escalations = append(demand.Models, model.Name), append(demand.Escalations, model.Name)
		}
	}
	demand.Escalations = slices.DeleteFunc(demand.Escalations, func(name string) bool { return name == rules.Worker.Name })
	if rules.Check {
		addLane(tasks.StageCheck, "")
	}
	addModel := func(at tasks.Stage, names *[]string, model loop.Model) {
		if addLane(at, model.Provider); !slices.Contains(*names, model.Name) && len(*names) < mostModels {
			*names = append(*names, model.Name)
		}
	}
	if rules.Screener != (loop.Model{}) {
		addModel(tasks.StageScreen, &demand.Screeners, rules.Screener)
	}
	if rules.Review {
		addModel(tasks.StageReview, &demand.Reviewers, rules.Reviewer)
	}
}
