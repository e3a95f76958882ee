package redraft

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/redraft/redraft/internal/forecast"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/submit"
	"github.com/redraft/redraft/tasks"
)

// A Preview is what a submission would do.
type Preview struct {
	Jobs int
	// Reused counts the jobs that would take over a result of the batch to reuse, and JudgedAgain those that
	// would take over only its draft.
	Reused, JudgedAgain int
	// Workers and Reviewer describe the models for a person: as this process would choose them, or with
	// why it could not. Reviewer is empty if no job is reviewed.
	Workers  []string
	Reviewer string
	// Screener describes the screening models in the same way. It is empty if no job has one.
	Screener string
	// Forecast is rough: it follows from the sizes of the prompts, and Assumptions says what else it takes for granted.
	Forecast    tasks.Forecast
	Assumptions string
	// Warnings name the settings that would not do what they are for.
	Warnings []string
	// Attachments are those of all jobs, in order of name and without their data.
	Attachments []Attachment
	// Prompts are those of the first three jobs. The output of an earlier step is a placeholder.
	Prompts []Prompt
}

// A Prompt is what the worker is sent for a job's first attempt.
type Prompt struct{ Job, System, Text string }

// Preview validates a whole submission. It stores and calls nothing, and opens the store only to read a batch to reuse.
func (c *Client) Preview(submission tasks.Submission) (Preview, error) {
	dry, err := c.dryRun(context.Background(), submission)
	if err != nil {
		return Preview{}, err
	}
	preview, demand := Preview{Jobs: dry.Batch.Total()}, dry.Batch.Demand
	for _, first := range dry.First {
		preview.Prompts = append(preview.Prompts, Prompt{first.Job, first.Request.System, first.Request.Prompt})
	}
	for _, file := range dry.Attachments {
		preview.Attachments = append(preview.Attachments, Attachment{Name: file.Name, MediaType: file.MediaType, Size: file.Bytes})
	}
	describe := func(stage tasks.Stage) (models []string) {
		for _, name := range demand.ModelsFor(stage) {
			models = append(models, c.describeModel(stage, name))
		}
		return models
	}
	preview.Workers = describe(tasks.StageGenerate)
	preview.Screener = strings.Join(describe(tasks.StageScreen), ", ")
	preview.Reviewer = strings.Join(describe(tasks.StageReview), ", ")
	capacity := forecast.Capacity{Slots: c.slots, MaxWorkers: dry.Batch.MaxWorkers}
	preview.Forecast = dry.Rough.Forecast(dry.Batch.SpotCheck, capacity, c.pricedTarget)
	preview.Assumptions = forecast.Assumptions(submission.Reuse != "")
	if submission.Reuse != "" {
		preview.Reused, preview.JudgedAgain = dry.Saving.Results, dry.Saving.Drafts-dry.Saving.Results
	}
	if warning := forecast.SpotCheckWarning(dry.Batch.SpotCheck); warning != "" {
		preview.Warnings = append(preview.Warnings, warning)
	}
	return preview, nil
}

func (c *Client) dryRun(ctx context.Context, submission tasks.Submission) (submit.DryRun, error) {
	if submission.Reuse == "" {
		return submit.Preview(ctx, nil, submission, nil)
	}
	b, err := c.connect(ctx)
	if err == nil {
		submission.Reuse, err = c.resolveReuse(ctx, submission.Reuse)
	}
	if err != nil {
		return submit.DryRun{}, err
	}
	return submit.Preview(ctx, b.ledger, submission, c.expectedModel)
}

func (c *Client) slots(stage tasks.Stage, model string) int {
	return cmp.Or(c.parts.Models.For(stage).Concurrency, forecast.DefaultSlots(stage, model))
}

// pricedTarget resolves a model for a forecast. One that this process cannot call gets its list price, since another
// process may call it.
func (c *Client) pricedTarget(stage tasks.Stage, name string) provider.Target {
	target, err := c.parts.Models.Target(stage, name)
	if err != nil {
		target = provider.Target{Name: cmp.Or(name, c.parts.Models.For(stage).Model)}
		if price, known := c.parts.Models.Catalog.PriceOf(target.Name); known {
			target.Price = &price
		}
	}
	return target
}

func (c *Client) describeModel(stage tasks.Stage, name string) string {
	target, err := c.parts.Models.Target(stage, name)
	if err != nil {
		return fmt.Sprintf("%s (not usable here: %v)", cmp.Or(name, c.parts.Models.For(stage).Model, "the worker's own"), err)
	}
	return target.Describe()
}
