package redraft

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/redraft/redraft/internal/engine"
	"github.com/redraft/redraft/internal/intake"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/prompt"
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
	var needs ledger.Needs
	for unit, err := range in.Units() {
		if err != nil {
			return Preview{}, err
		}
		for step, task := range unit.Tasks {
			engine.AddNeeds(&needs, task)
			preview.Jobs++
			if preview.Jobs > previewPrompts {
				continue
			}
			brief, err := engine.ReadBrief(task, submission.Dir)
			if err != nil {
				return Preview{}, err
			}
			for _, input := range in.Plan.Graph().Inputs(step) {
				brief.Inputs = append(brief.Inputs, prompt.Document{Name: in.Plan.StepName(input, unit.Row), Text: "(its output)"})
			}
			request := prompt.Generate(brief, nil)
			preview.Prompts = append(preview.Prompts, Prompt{in.Plan.JobName(preview.Jobs, task, unit.Row), request.System, request.Prompt})
		}
	}
	for _, name := range needs.Models {
		preview.Workers = append(preview.Workers, c.describeModel(tasks.StageGenerate, name))
	}
	if slices.Contains(needs.Lanes, ledger.LaneOf(tasks.StageReview, "")) {
		preview.Reviewer = c.describeModel(tasks.StageReview, "")
	}
	return preview, nil
}

func (c *Client) describeModel(stage tasks.Stage, name string) string {
	target, err := c.parts.Target(stage, name)
	if err != nil {
		return fmt.Sprintf("%s (not usable here: %v)", cmp.Or(name, c.parts.Role(stage).Model, "the worker's own"), err)
	}
	return target.String()
}
