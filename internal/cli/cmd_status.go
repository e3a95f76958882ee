package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/internal/export"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

func (a *app) status() *cobra.Command {
	var asJSON, wait bool
	cmd := &cobra.Command{
		Use:   "status ID",
		Short: "Show a batch, or one job with every attempt",
		Long: `Show a batch's counts, its cost, what it waits for and who works on it. Given a
job's id, BATCH.N, show each attempt with its draft, check and verdict.
In local mode, "last" names the newest batch.

With --wait, the exit code is that of "redraft run".`,
		Example: `  redraft status last
  redraft status last.3
  redraft status $id --wait --json`,
		Args: arguments("the id of a batch or job"),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			if !wait {
				_, err := a.showStatus(ctx, client, args[0], asJSON)
				return err
			}
			batch, waitErr := a.withProgress(ctx, func(progress func(tasks.Batch)) (tasks.Batch, error) {
				return client.Wait(ctx, args[0], redraft.WaitOptions{Progress: progress})
			})
			if waitErr != nil && !errors.Is(waitErr, redraft.ErrNeedsPerson) {
				return a.exitFor(batch, waitErr, false)
			}
			succeeded, err := a.showStatus(ctx, client, pinned(args[0], batch), asJSON)
			if err != nil {
				return err
			}
			return a.exitFor(batch, waitErr, succeeded)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&wait, "wait", false, "first wait until it has ended, or needs a person")
	return cmd
}

func (a *app) showStatus(ctx context.Context, client *redraft.Client, id string, asJSON bool) (succeeded bool, err error) {
	if present.IsJob(id) {
		job, err := client.Job(ctx, id)
		if err != nil {
			return false, err
		}
		return job.State.Succeeded(), show(a.out, job, asJSON, display.Job)
	}
	batch, err := client.Batch(ctx, id)
	if err != nil {
		return false, err
	}
	return batch.Succeeded() == batch.Total, show(a.out, batch, asJSON, display.Batch)
}

// show prints a value as JSON, or for a person.
func show[T any](out *display.Screen, value T, asJSON bool, forPerson func(*display.Screen, T)) error {
	if asJSON {
		return export.JSON(out.Data(), value)
	}
	forPerson(out, value)
	return nil
}
