package stage

import (
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/tasks"
)

// Rules returns the parts of a resolved task that decide which stages its job goes through.
func Rules(task tasks.Spec) loop.Rules {
	rules := loop.Rules{
		Attempts:   *task.MaxRetries + 1,
		Check:      task.Check != "",
		Review:     *task.Review,
		Approval:   task.RequireApproval,
		Worker:     modelNamed(task.Model),
		Escalation: modelNamed(task.EscalateTo),
	}
	if rules.Review {
		rules.Reviewer, rules.Screener = modelNamed(task.Reviewer), modelNamed(task.Screener)
	}
	return rules
}

func modelNamed(name string) loop.Model {
	owner, _ := provider.Split(name)
	return loop.Model{Name: name, Provider: owner}
}
