package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/internal/demo"
	"github.com/redraft/redraft/tasks"
)

func (a *app) demo() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Take an offline tour, with scripted models",
		Long: `Run a small batch, a pipeline and a spot-checked sheet through the real engine, store
and model client, against built-in scripted models. It needs no key, no network and no
Redis, reads none of your settings, and leaves nothing behind.`,
		Example: "  redraft demo",
		Args:    arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if check {
				return demo.Check(os.DirFS("."))
			}
			return a.runDemo(cmd.Context())
		},
	}
	cmd.Flags().BoolVar(&check, demo.CheckFlag, false, "be the demo's check")
	cobra.CheckErr(cmd.Flags().MarkHidden(demo.CheckFlag))
	return cmd
}

func (a *app) runDemo(ctx context.Context) error {
	tour, err := demo.Start()
	if err != nil {
		return err
	}
	defer tour.Close()
	tour.Config.Logger = a.logs.forPerson(a.err)
	client, err := redraft.Open(ctx, tour.Config)
	if err != nil {
		return err
	}
	defer client.Close()

	a.out.Printf("The models in this demo are scripted, and so are their prices: it calls no service.\n" +
		"The engine, the store and the check are real. The drafts are built in, so the check\n" +
		"runs without the sandbox.\n")
	for _, sample := range tour.Batches {
		a.out.Printf("\n%s\n\n", a.out.Paint(display.Bold, "== "+sample.Title))
		if err := a.runDemoBatch(ctx, client, sample); err != nil {
			return err
		}
	}
	a.out.Printf("\nNow with real models:\n  redraft doctor\n  redraft run \"Write a Python function that validates a CPF.\"\n")
	return nil
}

func (a *app) runDemoBatch(ctx context.Context, client *redraft.Client, sample demo.Batch) error {
	batch, err := a.withProgress(ctx, func(progress func(tasks.Batch)) (tasks.Batch, error) {
		return client.RunBatch(ctx, sample.Submission, redraft.RunOptions{Progress: progress})
	})
	if err != nil {
		return err
	}
	if sample.Submission.Rows == nil { // A sheet has too many jobs to list.
		if err := a.showDemoJobs(ctx, client, batch); err != nil {
			return err
		}
	}
	display.Summary(a.out, batch)
	return a.exitFor(batch, nil, batch.Succeeded() == batch.Total)
}

// showDemoJobs lists a batch's jobs, and the history of each that needed a second draft.
func (a *app) showDemoJobs(ctx context.Context, client *redraft.Client, batch tasks.Batch) error {
	if err := display.Table(a.out, client.Results(ctx, batch.ID, redraft.Filter{})); err != nil {
		return err
	}
	for job, err := range client.Results(ctx, batch.ID, redraft.Filter{}) {
		if err != nil {
			return err
		}
		if job.Attempts > 1 {
			a.out.Printf("\n")
			display.Job(a.out, job)
		}
	}
	return nil
}
