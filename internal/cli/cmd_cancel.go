package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
)

func (a *app) cancel() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel ID",
		Short: "Stop a batch or a job, calls in flight too",
		Long: `Stop a batch or a job, calls in flight too. Jobs that have ended stay as they are.
"redraft retry" takes cancelled jobs up again.`,
		Example: "  redraft cancel last\n  redraft cancel $id.7",
		Args:    arguments("the id of a batch or job"),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			if err := client.Cancel(ctx, args[0]); err != nil {
				return err
			}
			batch, err := client.Batch(ctx, args[0])
			if err == nil {
				a.err.Printf("Batch %s: %s\n", batch.ID, display.Counts(a.err, batch))
			}
			return err
		}),
	}
}
