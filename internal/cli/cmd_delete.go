package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/tasks"
)

func (a *app) delete() *cobra.Command {
	var age time.Duration
	cmd := &cobra.Command{
		Use:     "delete (ID | --older-than TIME)",
		Short:   "Remove finished batches, with their results",
		Example: "  redraft delete $id\n  redraft delete --older-than 30d",
		Args: func(cmd *cobra.Command, args []string) error {
			if age > 0 && len(args) > 0 {
				return errors.New("give an id or --older-than, not both")
			}
			if age > 0 {
				return nil
			}
			return arguments("the id of a batch")(cmd, args)
		},
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			if age == 0 {
				return a.deleteOne(ctx, client, args[0])
			}
			return a.deleteOlder(ctx, client, age)
		}),
	}
	cmd.Flags().Var(durationFlag(&age), "older-than", "remove every batch that finished longer ago than this")
	return cmd
}

// deleteOne deletes a batch and prints its id, since the one given may be "last".
func (a *app) deleteOne(ctx context.Context, client *redraft.Client, id string) error {
	batch, err := client.Batch(ctx, id)
	if err != nil { // A batch that cannot be read can still be deleted.
		if err = client.Delete(ctx, id); err == nil {
			a.err.Printf("Deleted batch %s, whose records were damaged or lost.\n", id)
		}
		return err
	}
	if err = client.Delete(ctx, pinned(id, batch)); err == nil {
		a.err.Printf("Deleted batch %s: %s\n", batch.ID, display.Line(batch.Name, 60))
	}
	return err
}

func (a *app) deleteOlder(ctx context.Context, client *redraft.Client, age time.Duration) error {
	deleted := 0
	defer func() { a.err.Printf("Deleted %s.\n", display.Count(deleted, "batch")) }()
	for batch, err := range client.List(ctx, redraft.ListOptions{}) {
		if err != nil {
			return err
		}
		if batch.State != tasks.BatchFinished || time.Since(batch.FinishedAt) <= age {
			continue
		}
		switch err := client.Delete(ctx, batch.ID); {
		case err == nil:
			deleted++
		case errors.Is(err, redraft.ErrNotFound), errors.Is(err, redraft.ErrConflict): // Someone has just deleted or retried it.
		default:
			return err
		}
	}
	return nil
}
