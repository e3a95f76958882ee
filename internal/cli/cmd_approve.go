package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

const attemptHelp = "the attempt that you read; refuse if a newer draft exists"

func (a *app) approve() *cobra.Command {
	var attempt int
	cmd := &cobra.Command{
		Use:     "approve JOB",
		Short:   "Approve a held job",
		Long:    "Approve a job that require_approval has held for a person.",
		Example: "  redraft status $id.3\n  redraft approve $id.3 --attempt 2",
		Args:    arguments("the id of a job"),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			if err := client.Approve(ctx, args[0], attempt); err != nil {
				return err
			}
			a.judged(ctx, client, args[0], "Approved.")
			return nil
		}),
	}
	cmd.Flags().Var(countFlag(&attempt), "attempt", attemptHelp)
	return cmd
}

// judged confirms a verdict, and says what the batch needs next.
func (a *app) judged(ctx context.Context, client *redraft.Client, job, done string) {
	batch, err := client.Batch(ctx, job)
	switch {
	case err != nil: // The verdict is stored, and an error now would say that it is not.
	case batch.ReasonCode == tasks.ReasonApproval:
		done += " " + string(batch.Reason) + "."
	case batch.Ended() < batch.Total && len(batch.Processes) == 0:
		done += " Go on with: redraft resume " + batch.ID
	}
	a.err.Printf("%s\n", done)
}
