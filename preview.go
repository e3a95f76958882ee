package redraft

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/redraft/redraft/internal/engine"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/intake"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/stage"
	"github.com/redraft/redraft/tasks"
)

// A Preview is what a submission would do.
type Preview struct {
	Jobs int
	// Workers and Reviewer describe the models for a person: as this process would choose them, or with
	// why it could not. Reviewer is empty if no job is reviewed.
	Workers  []string
	Reviewer string
	// Prompts are those of the first three jobs. The output of an earlier step is a placeholder.
	Prompts []Prompt
}

// A Prompt is what the worker is sent for a job's first attempt.
type Prompt struct{ Job, System, Text string }

const previewPrompts = 3

// Preview validates a whole submission. It stores and calls nothing.
func (c *Client) Preview(submission tasks.Submission) (Preview, error) {
	in, err := intake.New(submission)
	if err != nil {
		return Preview{}, err
	}
	var preview Preview
	var demand ledger.Demand
	for unit, err := range in.Units() {
		if err != nil {
			return Preview{}, err
		}
		for step, task := range unit.Tasks {
			engine.AddDemand(&demand, task)
			preview.Jobs++
			if preview.Jobs > previewPrompts {
				continue
			}
			request, err := firstRequest(in.Plan, unit, step, submission.Dir)
			if err != nil {
				return Preview{}, err
			}
			preview.Prompts = append(preview.Prompts, Prompt{in.Plan.JobName(preview.Jobs, task, unit.Row), request.System, request.Prompt})
		}
	}
	for _, name := range demand.Models {
		preview.Workers = append(preview.Workers, c.describeModel(tasks.StageGenerate, name))
	}
	if slices.Contains(demand.Lanes, ledger.LaneOf(tasks.StageReview, "")) {
		preview.Reviewer = c.describeModel(tasks.StageReview, "")
	}
	return preview, nil
}

func (c *Client) describeModel(at tasks.Stage, name string) string {
	target, err := c.parts.Models.Target(at, name)
	if err != nil {
		return fmt.Sprintf("%s (not usable here: %v)", cmp.Or(name, c.parts.Models.For(at).Model, "the worker's own"), err)
	}
	return target.String()
}

// firstRequest has the stage itself prepare a job's first draft, so that a preview cannot differ from it.
func firstRequest(plan *ledger.Plan, unit intake.Unit, step int, dir string) (*model.Request, error) {
	in := stage.Input{N: unit.First + step, Job: &loop.Job{}, Task: unit.Tasks[step], Texts: loop.Texts{}}
	for _, path := range in.Task.ContextFiles {
		text, err := spec.ReadContext(dir, path)
		if err != nil {
			return nil, fault.Invalid(err)
		}
		in.Texts[loop.ContextKey(path)] = text
	}
	var inputs []loop.Input
	for _, earlier := range plan.Graph().Inputs(step) {
		inputs = append(inputs, loop.Input{Step: earlier, Draft: in.Texts.Add(in.N, 0, "input", "(its output)")})
	}
	in.Job.Release(stage.Rules(in.Task), inputs)
	in.StepNames = plan.StepNames(inputs, unit.Row)
	return stage.Named(in.Job.Stage).Prepare(in).Model, nil
}
