package redraft

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/redraft/redraft/internal/submit"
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

// Preview validates a whole submission. It stores and calls nothing.
func (c *Client) Preview(submission tasks.Submission) (Preview, error) {
	dry, err := submit.Preview(context.Background(), submission)
	if err != nil {
		return Preview{}, err
	}
	preview, demand := Preview{Jobs: dry.Batch.Total()}, dry.Batch.Demand
	for _, first := range dry.First {
		preview.Prompts = append(preview.Prompts, Prompt{first.Job, first.Request.System, first.Request.Prompt})
	}
	for _, name := range demand.Models {
		preview.Workers = append(preview.Workers, c.describeModel(tasks.StageGenerate, name))
	}
	var reviewers []string
	for _, name := range demand.ModelsFor(tasks.StageReview) {
		reviewers = append(reviewers, c.describeModel(tasks.StageReview, name))
	}
	preview.Reviewer = strings.Join(reviewers, ", ")
	return preview, nil
}

func (c *Client) describeModel(stage tasks.Stage, name string) string {
	target, err := c.parts.Models.Target(stage, name)
	if err != nil {
		return fmt.Sprintf("%s (not usable here: %v)", cmp.Or(name, c.parts.Models.For(stage).Model, "the worker's own"), err)
	}
	return target.String()
}
